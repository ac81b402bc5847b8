/* Distances from one row to a run of others, which are stored in panels. */
#ifndef NETINFER_OVERLAP_H
#define NETINFER_OVERLAP_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "base/dispatch.h"

/* A panel holds the first value of each of its rows, then the second, and so on. */
enum { PANEL = 32 };

static inline size_t panel_start(int32_t row, int width)
{
    return (size_t)(row / PANEL) * width * PANEL + row % PANEL;
}

/* The columns that most rows fill, and the squared lengths of the rest. */
typedef struct {
    const double *full, *lengths;
    int n_full, take_root;
} SparseTable;

/* Turn the products of the rest, for the whole panels first:last, into costs. */
NETINFER_LOOP void finish_distances_loop(SparseTable table, int32_t row, int32_t first,
                                         int32_t last, double *restrict costs)
{
    const double *own = table.full + panel_start(row, table.n_full);
    for (int32_t column = first; column < last; column += PANEL, costs += PANEL) {
        const double *others = table.full + (size_t)column * table.n_full;
        double squares[PANEL];
        NETINFER_SIMD
        for (int lane = 0; lane < PANEL; lane++) {
            double rest = table.lengths[row] + table.lengths[column + lane] - 2 * costs[lane];
            squares[lane] = rest > 0 ? rest : 0;
        }
        for (int feature = 0; feature < table.n_full * PANEL; feature += PANEL)
            NETINFER_SIMD
            for (int lane = 0; lane < PANEL; lane++) {
                double difference = own[feature] - others[feature + lane];
                squares[lane] += difference * difference;
            }
        if (table.take_root)
            for (int lane = 0; lane < PANEL; lane++)
                squares[lane] = sqrt(squares[lane]);
        for (int lane = 0; lane < PANEL; lane++)
            costs[lane] = squares[lane];
    }
}
NETINFER_DISPATCH(void, finish_distances,
                  (SparseTable table, int32_t row, int32_t first, int32_t last, double *costs),
                  (table, row, first, last, costs))

enum { BRAY_CURTIS, CANBERRA, HAMMING };

typedef struct {
    const double *values;
    int width, metric;
} DenseTable;

/* Each distance is one sum over another. The sums run in the order of the features. */
NETINFER_LOOP void ratios_loop(int metric, DenseTable table, int32_t row, int32_t first,
                               int32_t last, double *restrict costs)
{
    const double *own = table.values + panel_start(row, table.width);
    for (int32_t column = first; column < last; column += PANEL, costs += PANEL) {
        const double *others = table.values + (size_t)column * table.width;
        double parts[PANEL] = {0}, wholes[PANEL] = {0};
        for (size_t at = 0; at < (size_t)table.width * PANEL; at += PANEL)
            NETINFER_SIMD
            for (int lane = 0; lane < PANEL; lane++) {
                double one = own[at], other = others[at + lane];
                double gap = fabs(one - other), size = fabs(one) + fabs(other);
                if (metric == BRAY_CURTIS) {
                    parts[lane] += gap;
                    wholes[lane] += one + other;
                }
                else if (metric == CANBERRA)
                    parts[lane] += gap / (size + (size == 0 ? 1.0 : 0.0));
                else
                    parts[lane] += one != other ? 1.0 : 0.0;
            }
        for (int lane = 0; lane < PANEL; lane++) {
            double whole = metric == HAMMING ? table.width : wholes[lane];
            costs[lane] = parts[lane] / (whole > 0 ? whole : 1);
        }
    }
}

NETINFER_LOOP void dense_distances_loop(DenseTable table, int32_t row, int32_t first, int32_t last,
                                        double *restrict costs)
{
    if (table.metric == BRAY_CURTIS)
        ratios_loop(BRAY_CURTIS, table, row, first, last, costs);
    else if (table.metric == CANBERRA)
        ratios_loop(CANBERRA, table, row, first, last, costs);
    else
        ratios_loop(HAMMING, table, row, first, last, costs);
}
NETINFER_DISPATCH(void, dense_distances,
                  (DenseTable table, int32_t row, int32_t first, int32_t last, double *costs),
                  (table, row, first, last, costs))

#endif
