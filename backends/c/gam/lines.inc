/* The loops of lines.c. */
#include "common/cholesky.inc"
#include "common/vectors.inc"
