/* Distances between rows of bits. */
#ifndef NETINFER_OVERLAP_H
#define NETINFER_OVERLAP_H

#include <stddef.h>
#include <stdint.h>

#include "base/bits.h"
#include "base/dispatch.h"

/* Two rows that differ in d bits and share t are d / (d_weight d + t_weight t + base) apart. */
typedef struct {
    const uint64_t *words;
    const double *sizes; /* how many bits each row has set */
    int n_words;
    double d_weight, t_weight, base;
} BitTable;

NETINFER_LOOP void bit_distances_loop(BitTable table, int32_t row, int32_t first, int count,
                                      double *restrict costs)
{
    const uint64_t *own = table.words + (size_t)row * table.n_words;
    const uint64_t *other = table.words + (size_t)first * table.n_words;
    for (int column = 0; column < count; column++, other += table.n_words) {
        int n_shared = 0;
        for (int word = 0; word < table.n_words; word += 2)
            n_shared += count_bits(own[word] & other[word]) +
                        count_bits(own[word + 1] & other[word + 1]);
        costs[column] = n_shared;
    }
    for (int column = 0; column < count; column++) {
        double differ = table.sizes[row] + table.sizes[first + column] - 2 * costs[column];
        double whole = table.d_weight * differ + table.t_weight * costs[column] + table.base;
        costs[column] = differ / (whole > 0 ? whole : 1);
    }
}
NETINFER_DISPATCH(void, bit_distances,
                  (BitTable table, int32_t row, int32_t first, int count, double *costs),
                  (table, row, first, count, costs))

#endif
