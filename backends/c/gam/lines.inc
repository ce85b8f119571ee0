/* The loops of lines.c. */
#include "gam/cholesky.inc"
#include "gam/vectors.inc"
