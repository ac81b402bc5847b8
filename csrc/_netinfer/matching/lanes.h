/* The least price in each lane of a row, which tells a bidder where its best few are. */
#ifndef NETINFER_LANES_H
#define NETINFER_LANES_H

#include <math.h>
#include <stdint.h>

#include "base/dispatch.h"

enum { ROW_LANES = 32 };

/* Column c is in lane c % ROW_LANES. A lane has a bit in `chosen` if fewer than `n_wanted` others
 * have a lower minimum.
 */
NETINFER_LOOP void lane_minima_loop(const double *restrict costs, const double *restrict duals,
                                    int count, int n_wanted, double *restrict minima,
                                    uint64_t *chosen)
{
    double least[ROW_LANES];
    int first = 0;
    for (int lane = 0; lane < ROW_LANES; lane++)
        least[lane] = INFINITY;
    for (; first + ROW_LANES <= count; first += ROW_LANES)
        NETINFER_SIMD
        for (int lane = 0; lane < ROW_LANES; lane++) {
            double price = costs[first + lane] - duals[first + lane];
            least[lane] = price < least[lane] ? price : least[lane];
        }
    for (int lane = 0; lane < ROW_LANES; lane++)
        minima[lane] = least[lane];
    for (int lane = 0; first + lane < count; lane++) {
        double price = costs[first + lane] - duals[first + lane];
        minima[lane] = price < minima[lane] ? price : minima[lane];
    }
    int64_t n_lower[ROW_LANES] = {0};
    for (int other = 0; other < ROW_LANES; other++)
        NETINFER_SIMD
        for (int lane = 0; lane < ROW_LANES; lane++)
            n_lower[lane] += minima[other] < minima[lane];
    uint64_t bits = 0;
    NETINFER_SIMD_OR(bits)
    for (uint64_t lane = 0; lane < ROW_LANES; lane++)
        bits |= (uint64_t)(n_lower[lane] < n_wanted) << lane;
    *chosen = bits;
}
NETINFER_DISPATCH(void, lane_minima,
                  (const double *costs, const double *duals, int count, int n_wanted,
                   double *minima, uint64_t *chosen),
                  (costs, duals, count, n_wanted, minima, chosen))

#endif
