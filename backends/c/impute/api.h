/* Imputation (spec/impute.md). */
