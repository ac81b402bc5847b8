/* Squared distances in double precision: these define the costs.
 *
 * All these functions add in the same order, and rounding is monotonic, so the gap between two
 * boxes never exceeds the computed distance between points in them, not even in the last bit.
 * Any norm is squared, which loses nothing: the root of a rounded square is the number itself.
 */
#ifndef NETINFER_DISTANCE_H
#define NETINFER_DISTANCE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "base/dispatch.h"

enum { CHEBYSHEV, CITYBLOCK, EUCLIDEAN };

/* Call a loop with its norm as a constant, so that each norm gets a loop of its own. */
#define BY_NORM(loop, norm, ...)                          \
    ((norm) == EUCLIDEAN   ? loop(EUCLIDEAN, __VA_ARGS__) \
     : (norm) == CITYBLOCK ? loop(CITYBLOCK, __VA_ARGS__) \
                           : loop(CHEBYSHEV, __VA_ARGS__))

NETINFER_LOOP double combine(int norm, double one, double other)
{
    return norm != CHEBYSHEV ? one + other : one > other ? one : other;
}

NETINFER_LOOP double add_difference(int norm, double sum, double difference)
{
    return combine(norm, sum, norm == EUCLIDEAN ? difference * difference : fabs(difference));
}

NETINFER_LOOP double combine_lanes(int norm, const double *sums)
{
    return combine(norm, combine(norm, sums[0], sums[2]), combine(norm, sums[1], sums[3]));
}

NETINFER_LOOP double distance_in(int norm, const double *first, const double *second,
                                 int n_features)
{
    double sums[4] = {0, 0, 0, 0};
    int feature = 0;
    for (; feature + 4 <= n_features; feature += 4)
        NETINFER_SIMD
        for (int lane = 0; lane < 4; lane++)
            sums[lane] =
                add_difference(norm, sums[lane], first[feature + lane] - second[feature + lane]);
    double sum = combine_lanes(norm, sums);
    for (; feature < n_features; feature++)
        sum = add_difference(norm, sum, first[feature] - second[feature]);
    return norm == EUCLIDEAN ? sum : sum * sum;
}

NETINFER_LOOP double squared_distance(int norm, const double *first, const double *second,
                                      int n_features)
{
    return BY_NORM(distance_in, norm, first, second, n_features);
}

/* Many at once, so that they wait for memory together. */
NETINFER_LOOP void squared_distances_loop(int norm, const double *points, size_t stride,
                                          int n_features, const int32_t *rows,
                                          const int32_t *columns, int count, double *squares)
{
    for (int pair = 0; pair < count; pair++)
        squares[pair] = squared_distance(norm, points + rows[pair] * stride,
                                         points + columns[pair] * stride, n_features);
}
NETINFER_DISPATCH(void, squared_distances,
                  (int norm, const double *points, size_t stride, int n_features,
                   const int32_t *rows, const int32_t *columns, int count, double *squares),
                  (norm, points, stride, n_features, rows, columns, count, squares))

/* A box is its lower corner and, `stride` further on, its upper corner. */
static inline double gap_along(const double *first, const double *second, int stride)
{
    double lower = first[0] > second[0] ? first[0] : second[0];
    double upper = first[stride] < second[stride] ? first[stride] : second[stride];
    return lower - (upper < lower ? upper : lower);
}

NETINFER_LOOP double gap_in(int norm, const double *first, const double *second, int stride,
                            int n_features)
{
    double sums[4] = {0, 0, 0, 0};
    int feature = 0;
    for (; feature + 4 <= n_features; feature += 4)
        for (int lane = 0; lane < 4; lane++) {
            double gap = gap_along(first + feature + lane, second + feature + lane, stride);
            sums[lane] = add_difference(norm, sums[lane], gap);
        }
    double sum = combine_lanes(norm, sums);
    for (; feature < n_features; feature++)
        sum = add_difference(norm, sum, gap_along(first + feature, second + feature, stride));
    return norm == EUCLIDEAN ? sum : sum * sum;
}

static inline double squared_gap(int norm, const double *first, const double *second, int stride,
                                 int n_features)
{
    return BY_NORM(gap_in, norm, first, second, stride, n_features);
}

#endif
