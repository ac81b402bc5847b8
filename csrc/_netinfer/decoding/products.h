/* A weighted sum of some rows of a matrix. */
#ifndef NETINFER_PRODUCTS_H
#define NETINFER_PRODUCTS_H

#include <stddef.h>

#include "base/dispatch.h"

/* Four rows at a time, since storing the sums takes longer than adding to them. */
NETINFER_LOOP void add_rows_loop(const float *const *rows, const double *weights, ptrdiff_t count,
                                 ptrdiff_t width, float *restrict total)
{
    for (; count >= 4; count -= 4, rows += 4, weights += 4) {
        const float *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
        const float of_a = weights[0], of_b = weights[1], of_c = weights[2], of_d = weights[3];
        NETINFER_SIMD
        for (ptrdiff_t at = 0; at < width; at++)
            total[at] = total[at] + of_a * a[at] + of_b * b[at] + of_c * c[at] + of_d * d[at];
    }
    for (; count; count--, rows++, weights++) {
        const float *row = *rows, weight = *weights;
        NETINFER_SIMD
        for (ptrdiff_t at = 0; at < width; at++)
            total[at] += weight * row[at];
    }
}
NETINFER_DISPATCH(void, add_rows,
                  (const float *const *rows, const double *weights, ptrdiff_t count,
                   ptrdiff_t width, float *total),
                  (rows, weights, count, width, total))

#endif
