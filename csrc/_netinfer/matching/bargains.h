/* A quick look along a row of costs for the few that may be worth an offer. */
#ifndef NETINFER_BARGAINS_H
#define NETINFER_BARGAINS_H

#include <math.h>
#include <stdint.h>

#include "base/dispatch.h"

/* A price is 2 rint(min(cost * scale, ceiling)) - potential, and matters only up to `bar`. */
typedef struct {
    const double *costs, *potentials;
    double scale, ceiling;
} Prices;

enum { RUN_LENGTH = 32 };

/* Return the start of the first run with a price up to `bar`, and mark those prices in `lanes`.
 * A short last run is not checked: all its columns are marked.
 */
NETINFER_LOOP int next_bargain_loop(Prices prices, double bar, int column, int stop, uint64_t *lanes)
{
    for (; column + RUN_LENGTH <= stop; column += RUN_LENGTH) {
        const double *costs = prices.costs + column, *potentials = prices.potentials + column;
        uint64_t bits = 0;
        NETINFER_SIMD_OR(bits)
        for (uint64_t lane = 0; lane < RUN_LENGTH; lane++) {
            double cost = costs[lane] * prices.scale;
            cost = cost < prices.ceiling ? cost : prices.ceiling;
            bits |= (uint64_t)(2 * rint(cost) - potentials[lane] <= bar) << lane;
        }
        if ((*lanes = bits))
            return column;
    }
    *lanes = ((uint64_t)1 << (stop - column)) - 1;
    return column;
}
NETINFER_DISPATCH(int, next_bargain,
                  (Prices prices, double bar, int column, int stop, uint64_t *lanes),
                  (prices, bar, column, stop, lanes))

#endif
