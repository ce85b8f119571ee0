/* The hingebox kernels. Each folder's api.h is also what the Python binding reads, so those files
 * hold plain declarations only.
 *
 * Unless a declaration says otherwise, arrays are dense, a table is stored column after column, a
 * NaN in it is a gap, and an int result is an hb_status. */
#ifndef HINGEBOX_H
#define HINGEBOX_H

#include <stdint.h>

#include "common/api.h"

#include "cart/api.h"
#include "gam/api.h"
#include "hme/api.h"
#include "impute/api.h"
#include "mars/api.h"
#include "prim/api.h"

#endif
