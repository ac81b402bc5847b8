/* The least price in each lane of a row, which tells a bidder where its best few are. */
#ifndef NETINFER_LANES_H
#define NETINFER_LANES_H

#include <math.h>

#include "base/dispatch.h"

enum { ROW_LANES = 32 };

/* Column c is in lane c % ROW_LANES. */
NETINFER_LOOP void lane_minima_loop(const double *restrict costs, const double *restrict duals,
                                    int count, double *restrict minima)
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
}
NETINFER_DISPATCH(void, lane_minima,
                  (const double *costs, const double *duals, int count, double *minima),
                  (costs, duals, count, minima))

#endif
