/* Squared distances in double precision: these define the costs.
 *
 * All these functions add in the same order, and rounding is monotonic, so the gap between two
 * boxes never exceeds the computed distance between points in them, not even in the last bit.
 */
#ifndef NETINFER_DISTANCE_H
#define NETINFER_DISTANCE_H

#include <stddef.h>
#include <stdint.h>

#include "base/dispatch.h"

NETINFER_LOOP double squared_distance(const double *first, const double *second, int n_features)
{
    double sums[4] = {0, 0, 0, 0};
    int feature = 0;
    for (; feature + 4 <= n_features; feature += 4)
        NETINFER_SIMD
        for (int lane = 0; lane < 4; lane++) {
            double difference = first[feature + lane] - second[feature + lane];
            sums[lane] += difference * difference;
        }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; feature < n_features; feature++)
        sum += (first[feature] - second[feature]) * (first[feature] - second[feature]);
    return sum;
}

/* Many at once, so that they wait for memory together. */
NETINFER_LOOP void squared_distances_loop(const double *points, size_t stride, int n_features,
                                          const int32_t *rows, const int32_t *columns, int count,
                                          double *squares)
{
    for (int pair = 0; pair < count; pair++)
        squares[pair] = squared_distance(points + rows[pair] * stride,
                                         points + columns[pair] * stride, n_features);
}
NETINFER_DISPATCH(void, squared_distances,
                  (const double *points, size_t stride, int n_features, const int32_t *rows,
                   const int32_t *columns, int count, double *squares),
                  (points, stride, n_features, rows, columns, count, squares))

/* A box is its lower corner and, `stride` further on, its upper corner. */
static inline double gap_along(const double *first, const double *second, int stride)
{
    double lower = first[0] > second[0] ? first[0] : second[0];
    double upper = first[stride] < second[stride] ? first[stride] : second[stride];
    return lower - (upper < lower ? upper : lower);
}

static inline double squared_gap(const double *first, const double *second, int stride,
                                 int n_features)
{
    double sums[4] = {0, 0, 0, 0};
    int feature = 0;
    for (; feature + 4 <= n_features; feature += 4)
        for (int lane = 0; lane < 4; lane++) {
            double gap = gap_along(first + feature + lane, second + feature + lane, stride);
            sums[lane] += gap * gap;
        }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; feature < n_features; feature++) {
        double gap = gap_along(first + feature, second + feature, stride);
        sum += gap * gap;
    }
    return sum;
}

#endif
