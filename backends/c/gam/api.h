/* GAM (spec/gam.md). */

enum { HB_GAM_MOMENTS = 7, HB_GAM_MOST_LINES = 48 };

/* Curves, end to end. `layout` has five numbers for each: its column, its knots (0 for levels), its
 * functions, the controls of one function, and whether it is cyclic. `numbers` holds, for each in
 * turn, the knots, the controls function by function, and each function's value at a gap. */
typedef struct {
    int64_t n_curves;
    const int64_t *layout;
    int64_t n_numbers;
    const double *numbers;
} hb_gam_curves;

/* A table whose cell (row, column) is values[row * row_step + column * column_step]. */
typedef struct {
    int64_t n_rows, n_columns, row_step, column_step;
    const double *values;
} hb_gam_table;

/* Where each row falls in each term: arrays of terms by rows. Factors have no places. */
typedef struct {
    int64_t n_terms, n_rows, n_cells;
    const int32_t *cells;
    const double *places;
} hb_gam_rows;

/* Splines. `layout` has two numbers for each: its knots, and whether it is cyclic. `scales` has
 * three: its stiffness, its column's mean less the first knot, and the column's deviation. */
typedef struct {
    int64_t n_splines, n_knots;
    const int64_t *layout;
    const double *scales, *knots;
} hb_gam_splines;

/* For each term: directions by values in the cells (none for factors), the information of each
 * direction, and the penalties to choose from with their costs. */
typedef struct {
    int64_t n_directions, n_choices;
    const double *directions, *information, *penalties, *costs;
    double tie_tolerance;
} hb_gam_smoothers;

/* Write curves by rows. Gaps go to place 0 of the last cell. */
int hb_gam_locate(const hb_gam_curves *curves, const hb_gam_table *table, int64_t n_cells,
                  int n_threads, int32_t *cells, double *places);

/* G14: write every function of every curve, by rows. */
int hb_gam_evaluate(const hb_gam_curves *curves, const hb_gam_table *table, double *functions);

/* Write terms by cells by 7: the sums of weight * place^k * (1 - place)^(6 - k). */
int hb_gam_moments(const hb_gam_rows *rows, const double *weights, int n_threads, double *moments);

/* G4: from the moments, write splines by 4 * n_cells Bézier values by n_cells + 2 functions, and
 * splines by n_cells sums of squares of the bends. n_cells counts the cell of the gaps. */
int hb_gam_bases(const hb_gam_splines *splines, int64_t n_cells, const double *moments,
                 int n_threads, double *basis, double *squares);

/* G6: write the falling eigenvalues of symmetric matrices, and their eigenvectors as columns. */
int hb_gam_diagonalize(int64_t count, int64_t size, const double *matrices, int n_threads,
                       double *values, double *vectors);

/* G8: write the inverse of Cholesky's factor of the products plus the penalties. A column with an
 * infinite penalty gets zeros. `size` is at most HB_GAM_MOST_LINES. */
int hb_gam_inverse_root(int64_t size, const double *products, const double *penalties,
                        double *root);

/* G9: update the penalties of the columns that have a price. Write a root of the new inverse, and
 * its number of rows; it needs room for 2 * size of them. */
int hb_gam_choose_penalties(int64_t size, const double *products, const double *sums,
                            const double *prices, const double *least, double *penalties,
                            double *root, int64_t *n_rows);

/* G8: smooth each term's partial residuals in turn. Updates coef, residuals and change, and writes
 * each term's chosen penalty. */
int hb_gam_sweep(const hb_gam_rows *rows, const hb_gam_smoothers *smoothers, const double *weights,
                 double *coef, double *residuals, double *change, double *chosen);

/* G10: write functions by rows. Each has four values for every cell of its term, a spline. */
int hb_gam_expand(const hb_gam_rows *rows, int64_t n_functions, const int64_t *terms,
                  const double *functions, double *expanded);
