/* Distances from one row of bits to a run of others.
 *
 * A plane holds one feature for a block of rows. Adding up the planes of the features that a row
 * has counts what it shares with each row of the block. The counts are held as planes too, one for
 * each binary digit, so every operation works on as many pairs as a vector has bits.
 */
#ifndef NETINFER_PLANES_H
#define NETINFER_PLANES_H

#include <stddef.h>
#include <stdint.h>

#include "base/dispatch.h"

/* Row r of a block is bit r / PLANE_BYTES of byte r % PLANE_BYTES. */
enum { BLOCK = 512, PLANE_BYTES = BLOCK / 8, PLANE_WORDS = BLOCK / 64 };
/* Planes are added eight at a time, for as long as a count fits in a byte. */
enum { N_DIGITS = 8, MOST_PLANES = 248 };

/* Two rows that differ in d bits and share t are d / (d_weight d + t_weight t + base) apart. */
typedef struct {
    const uint64_t *planes; /* block by block, and then by feature */
    const int64_t *starts;  /* where each row's features start */
    const int32_t *features;
    const double *sizes; /* how many features each row has, padded to whole blocks */
    size_t n_features;
    double d_weight, t_weight, base;
} BitTable;

/* Add two words to a digit, bit by bit, and return the carry. */
NETINFER_LOOP uint64_t add_two(uint64_t *digit, uint64_t one, uint64_t other)
{
    uint64_t either = one ^ other, carry = (one & other) | (either & *digit);
    *digit ^= either;
    return carry;
}

/* Add to `shared` how many of these features each row of the block has. */
NETINFER_LOOP void count_shared(const uint64_t *block, const int32_t *features, int count,
                                int32_t *restrict shared)
{
    static const uint64_t nothing[PLANE_WORDS] = {0};
    uint64_t digits[N_DIGITS][PLANE_WORDS] = {{0}};
    for (int at = 0; at < count; at += 8) {
        const uint64_t *plane[8];
        NETINFER_UNROLL
        for (int k = 0; k < 8; k++)
            plane[k] = at + k < count ? block + (size_t)features[at + k] * PLANE_WORDS : nothing;
        NETINFER_SIMD
        for (int word = 0; word < PLANE_WORDS; word++) {
            uint64_t *ones = &digits[0][word], *twos = &digits[1][word];
            uint64_t pair = add_two(ones, plane[0][word], plane[1][word]);
            uint64_t four = add_two(twos, pair, add_two(ones, plane[2][word], plane[3][word]));
            pair = add_two(ones, plane[4][word], plane[5][word]);
            uint64_t carry = add_two(twos, pair, add_two(ones, plane[6][word], plane[7][word]));
            carry = add_two(&digits[2][word], four, carry);
            NETINFER_UNROLL
            for (int digit = 3; digit < N_DIGITS; digit++)
                carry = add_two(&digits[digit][word], carry, 0);
        }
    }
    uint64_t counts[BLOCK / 8];
    for (int bit = 0; bit < 8; bit++)
        NETINFER_SIMD
        for (int word = 0; word < PLANE_WORDS; word++) {
            uint64_t bytes = 0;
            NETINFER_UNROLL
            for (int digit = 0; digit < N_DIGITS; digit++)
                bytes |= (digits[digit][word] >> bit & 0x0101010101010101) << digit;
            counts[bit * PLANE_WORDS + word] = bytes;
        }
    for (int lane = 0; lane < BLOCK; lane++)
        shared[lane] += ((const unsigned char *)counts)[lane];
}

/* Write the costs from `row` to the whole blocks first:last, from costs[0] on. */
NETINFER_LOOP void bit_distances_loop(BitTable table, int32_t row, int32_t first, int32_t last,
                                      double *restrict costs)
{
    const int64_t start = table.starts[row], stop = table.starts[row + 1];
    for (int32_t column = first; column < last; column += BLOCK, costs += BLOCK) {
        const uint64_t *block = table.planes + column / BLOCK * table.n_features * PLANE_WORDS;
        int32_t shared[BLOCK] = {0};
        for (int64_t at = start; at < stop; at += MOST_PLANES)
            count_shared(block, table.features + at,
                         stop - at < MOST_PLANES ? (int)(stop - at) : MOST_PLANES, shared);
        NETINFER_SIMD
        for (int lane = 0; lane < BLOCK; lane++) {
            double differ = table.sizes[row] + table.sizes[column + lane] - 2.0 * shared[lane];
            double whole = table.d_weight * differ + table.t_weight * shared[lane] + table.base;
            costs[lane] = differ / (whole > 0 ? whole : 1);
        }
    }
}
NETINFER_DISPATCH(void, bit_distances,
                  (BitTable table, int32_t row, int32_t first, int32_t last, double *costs),
                  (table, row, first, last, costs))

#endif
