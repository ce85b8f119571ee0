"""Writing the model that hingebox would fit as a formula for R's gam and mgcv."""

MAKE_FORMULA = """
additive <- function(data, smooth, least_values) {
  inputs <- setdiff(names(data), c("y", "fold"))
  terms <- sapply(inputs, function(name) {
    n_values <- length(unique(data[[name]]))
    if (n_values < 2) "1"
    else if (is.numeric(data[[name]]) && n_values >= least_values) smooth(name, n_values)
    else name
  })
  reformulate(terms, "y")
}
with_df <- function(data, df) additive(data, function(x, n) sprintf("s(%s, %g)", x, df), 4)
with_k <- function(data, k = 10)
  additive(data, function(x, n) sprintf("s(%s, k = %d)", x, min(k, n)), 3)
"""
