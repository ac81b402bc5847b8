/* The vector loops over one row of pairs. Each covers the nodes start <= v < stop.
 * Column k of a table of features begins at `columns + k * stride`.
 */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/bits.h"
#include "base/dispatch.h"

/* out = base + constant + the weighted sum of the columns. `out` may be `base`. */
NETINFER_LOOP void combine_loop(double *out, const double *base, double constant,
                                const double *columns, ptrdiff_t stride, const double *weights,
                                int n_columns, int start, int stop)
{
    int k = 0;
    /* Several columns a pass save loads and stores of `out`. */
    for (; k + 8 <= n_columns; k += 8, base = out, constant = 0) {
        const double *column = columns + k * stride;
        double w[8];
        memcpy(w, weights + k, sizeof w);
        NETINFER_SIMD
        for (int v = start; v < stop; v++)
            out[v] = base[v] + constant + w[0] * column[v] + w[1] * column[v + stride] +
                     w[2] * column[v + 2 * stride] + w[3] * column[v + 3 * stride] +
                     w[4] * column[v + 4 * stride] + w[5] * column[v + 5 * stride] +
                     w[6] * column[v + 6 * stride] + w[7] * column[v + 7 * stride];
    }
    for (; k + 4 <= n_columns; k += 4, base = out, constant = 0) {
        const double *column = columns + k * stride;
        const double w0 = weights[k], w1 = weights[k + 1], w2 = weights[k + 2], w3 = weights[k + 3];
        NETINFER_SIMD
        for (int v = start; v < stop; v++)
            out[v] = base[v] + constant + w0 * column[v] + w1 * column[v + stride] +
                     w2 * column[v + 2 * stride] + w3 * column[v + 3 * stride];
    }
    for (; k < n_columns; k++, base = out, constant = 0) {
        const double *column = columns + k * stride, weight = weights[k];
        NETINFER_SIMD
        for (int v = start; v < stop; v++)
            out[v] = base[v] + constant + weight * column[v];
    }
    if (n_columns == 0)
        for (int v = start; v < stop; v++)
            out[v] = base[v] + constant;
}
NETINFER_DISPATCH(void, combine,
                  (double *out, const double *base, double constant, const double *columns,
                   ptrdiff_t stride, const double *weights, int n_columns, int start, int stop),
                  (out, base, constant, columns, stride, weights, n_columns, start, stop))

NETINFER_LOOP double squared(double x) { return x * x; }

/* out = weight * (base + the squared distance from the point `own`). `out` may be `base`. */
NETINFER_LOOP void add_distances_loop(double *out, const double *base, double weight,
                                      const double *columns, ptrdiff_t stride, const double *own,
                                      ptrdiff_t own_stride, int n_columns, int start, int stop)
{
    int k = 0;
    for (; k + 4 <= n_columns; k += 4, base = out) {
        const double *column = columns + k * stride, *at = own + k * own_stride;
        const double x0 = at[0], x1 = at[own_stride], x2 = at[2 * own_stride];
        const double x3 = at[3 * own_stride], scale = k + 4 == n_columns ? weight : 1;
        NETINFER_SIMD
        for (int v = start; v < stop; v++)
            out[v] = scale * (base[v] + squared(column[v] - x0) + squared(column[v + stride] - x1) +
                              squared(column[v + 2 * stride] - x2) +
                              squared(column[v + 3 * stride] - x3));
    }
    for (; k < n_columns; k++, base = out) {
        const double *column = columns + k * stride, x = own[k * own_stride];
        const double scale = k + 1 == n_columns ? weight : 1;
        NETINFER_SIMD
        for (int v = start; v < stop; v++)
            out[v] = scale * (base[v] + squared(column[v] - x));
    }
    if (n_columns == 0)
        for (int v = start; v < stop; v++)
            out[v] = weight * base[v];
}
NETINFER_DISPATCH(void, add_distances,
                  (double *out, const double *base, double weight, const double *columns,
                   ptrdiff_t stride, const double *own, ptrdiff_t own_stride, int n_columns,
                   int start, int stop),
                  (out, base, weight, columns, stride, own, own_stride, n_columns, start, stop))

/* Independent running maxima hide the latency of the comparison. */
#define LANES 32

/* By halves, and not as an OpenMP reduction, which clang starts from -DBL_MAX: callers rely on
 * getting -inf when every value is -inf.
 */
NETINFER_LOOP double largest_lane(double *lanes)
{
    for (int half = LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] = lanes[lane + half] > lanes[lane] ? lanes[lane + half] : lanes[lane];
    return lanes[0];
}

/* The largest value. `start` and `stop` are multiples of 64. */
NETINFER_LOOP double largest_loop(const double *values, int start, int stop)
{
    double lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = -INFINITY;
    for (const double *block = values + start; block < values + stop; block += LANES)
        NETINFER_SIMD
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = block[lane] > lanes[lane] ? block[lane] : lanes[lane];
    return largest_lane(lanes);
}
NETINFER_DISPATCH(double, largest, (const double *values, int start, int stop),
                  (values, start, stop))

/* Set to -inf each value whose bit is 0. `start` and `stop` are multiples of 64. */
NETINFER_LOOP void keep_marked_loop(double *values, const uint64_t *words, int start, int stop)
{
    for (int first = start; first < stop; first += 64) {
        const uint64_t word = words[first >> 6];
        double *block = values + first;
        if (word != UINT64_MAX)
            NETINFER_SIMD
            for (uint64_t bit = 0; bit < 64; bit++)
                block[bit] = (word >> bit) & 1 ? block[bit] : -INFINITY;
    }
}
NETINFER_DISPATCH(void, keep_marked, (double *values, const uint64_t *words, int start, int stop),
                  (values, words, start, stop))

/* List the nodes whose value is at least `floor`, up to `limit` of them, and return their number.
 * `start` and `stop` are multiples of 64.
 */
NETINFER_LOOP int list_at_least_loop(const double *values, double floor, int start, int stop,
                                     int *nodes, int limit)
{
    int count = 0;
    for (int first = start; first < stop && count < limit; first += 64) {
        const double *block = values + first;
        uint64_t word = 0;
        NETINFER_SIMD_OR(word)
        for (uint64_t bit = 0; bit < 64; bit++)
            word |= (uint64_t)(block[bit] >= floor) << bit;
        for (; word && count < limit; word &= word - 1)
            nodes[count++] = first + lowest_bit(word);
    }
    return count;
}
NETINFER_DISPATCH(int, list_at_least,
                  (const double *values, double floor, int start, int stop, int *nodes, int limit),
                  (values, floor, start, stop, nodes, limit))

/* Add to each potential its kernel value, times a weight for its degree: `weights` serves the
 * three degrees from `lowest` up, and any other degree has the weight 0.
 */
NETINFER_LOOP void add_by_degree_loop(double *potentials, const double *row, const double *degrees,
                                      double lowest, const double *weights, int stop)
{
    const double w0 = weights[0], w1 = weights[1], w2 = weights[2];
    NETINFER_SIMD
    for (int v = 0; v < stop; v++) {
        const double step = degrees[v] - lowest;
        potentials[v] += row[v] * ((step == 0 ? w0 : 0) + (step == 1 ? w1 : 0) + (step == 2 ? w2 : 0));
    }
}
NETINFER_DISPATCH(void, add_by_degree,
                  (double *potentials, const double *row, const double *degrees, double lowest,
                   const double *weights, int stop),
                  (potentials, row, degrees, lowest, weights, stop))

/* The sum of `row` over nodes of degree `gained`, less that over nodes of degree `lost`.
 * `stop` is a multiple of 64.
 */
NETINFER_LOOP double sum_by_degree_loop(const double *row, const double *degrees, double gained,
                                        double lost, int stop)
{
    double lanes[LANES] = {0}, sum = 0;
    for (int first = 0; first < stop; first += LANES)
        NETINFER_SIMD
        for (int lane = 0; lane < LANES; lane++) {
            const double degree = degrees[first + lane];
            lanes[lane] += row[first + lane] * ((degree == gained ? 1. : 0) - (degree == lost ? 1. : 0));
        }
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}
NETINFER_DISPATCH(double, sum_by_degree,
                  (const double *row, const double *degrees, double gained, double lost, int stop),
                  (row, degrees, gained, lost, stop))
