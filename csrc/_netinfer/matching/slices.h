/* One step of the dual ascent, for several vertices at once: each has a lane of a slice.
 *
 * Lanes never mix, so every instruction path gives the same bits.
 */
#ifndef NETINFER_SLICES_H
#define NETINFER_SLICES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/dispatch.h"

enum { N_LANES = 8 };

/* One arc of each lane's vertex. A lane that has run out of arcs has an infinite cost. */
typedef struct {
    float costs[N_LANES]; /* reduced by the starting duals */
    int32_t heads[N_LANES];
} Rung;

/* All but `slices` have an entry for each slot: lane `slot % N_LANES` of slice `slot / N_LANES`. */
typedef struct {
    Rung **slices; /* each ends where the next starts */
    float *shifts; /* how far the duals have moved */
    float *longest_steps;
    int32_t *degrees;
} Lanes;

NETINFER_LOOP uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

NETINFER_LOOP float float_from(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) < (b) ? (b) : (a))

/* Kept by lane, because adding the lanes up is slow. */
typedef struct {
    int32_t n_violations[N_LANES]; /* duals that were not at their best */
} Tally;

/* A dual is at its best if zero lies in the gap between its reduced costs of rank `degree` and
 * `degree + 1`. Move `step` of the way to the middle of it. An open gap is cut off at zero.
 */
NETINFER_LOOP float moved(float shift, float step, float below, float above)
{
    const float farthest = 0x1p57f;
    below = below == -INFINITY ? LESSER(above, 0.0f) : below;
    above = above == INFINITY ? GREATER(below, 0.0f) : above;
    shift += step * 0.5f * (below + above);
    return GREATER(LESSER(shift, farthest), -farthest);
}

/* Move the duals of one slice, and add to the tally.
 *
 * Only the three reduced costs on either side of zero are ranked. A lane whose gap lies further
 * out is left as it is, and has its bit set in the result.
 */
NETINFER_LOOP int step_slice(const Lanes *lanes, int slice, float step, Tally *tally)
{
    const float *shifts = lanes->shifts, *longest_steps = lanes->longest_steps + slice * N_LANES;
    float *own = lanes->shifts + slice * N_LANES;
    /* Float bits sort 0 to inf first as unsigned integers, and -0 to -inf first as signed. */
    uint32_t up[3][N_LANES];
    int32_t down[3][N_LANES], lack[N_LANES];
    for (int lane = 0; lane < N_LANES; lane++) {
        up[0][lane] = up[1][lane] = up[2][lane] = bits_of(INFINITY);
        down[0][lane] = down[1][lane] = down[2][lane] = (int32_t)bits_of(-INFINITY);
        lack[lane] = lanes->degrees[slice * N_LANES + lane];
    }
    for (const Rung *rung = lanes->slices[slice]; rung < lanes->slices[slice + 1]; rung++)
        NETINFER_SIMD
        for (int lane = 0; lane < N_LANES; lane++) {
            uint32_t bits = bits_of(rung->costs[lane] - own[lane] - shifts[rung->heads[lane]]);
            lack[lane] -= bits >> 31;
            up[2][lane] = LESSER(up[2][lane], GREATER(up[1][lane], bits));
            up[1][lane] = LESSER(up[1][lane], GREATER(up[0][lane], bits));
            up[0][lane] = LESSER(up[0][lane], bits);
            down[2][lane] = LESSER(down[2][lane], GREATER(down[1][lane], (int32_t)bits));
            down[1][lane] = LESSER(down[1][lane], GREATER(down[0][lane], (int32_t)bits));
            down[0][lane] = LESSER(down[0][lane], (int32_t)bits);
        }
    int missed = 0;
    NETINFER_SIMD_OR(missed)
    for (int lane = 0; lane < N_LANES; lane++) {
        uint32_t ranked[6] = {down[2][lane], down[1][lane], down[0][lane],
                              up[0][lane],   up[1][lane],   up[2][lane]};
        uint32_t below = 0, above = 0;
        for (int rank = 0; rank < 5; rank++) {
            uint32_t is_wanted = -(uint32_t)(lack[lane] == rank - 2);
            below |= ranked[rank] & is_wanted;
            above |= ranked[rank + 1] & is_wanted;
        }
        float shift = moved(own[lane], LESSER(step, longest_steps[lane]), float_from(below),
                            float_from(above));
        missed |= ((lack[lane] < -2) | (lack[lane] > 2)) << lane;
        tally->n_violations[lane] += (float_from(below) > 0) | (float_from(above) < 0);
        own[lane] = shift;
    }
    return missed;
}

/* Step the slices *slice:last. Stop early after one that missed lanes, and return their bits. */
NETINFER_LOOP int step_slices_loop(Lanes lanes, int *slice, int last, float step, Tally *tally)
{
    Tally sums = *tally;
    int missed = 0, next = *slice;
    while (next < last && !missed)
        missed = step_slice(&lanes, next++, step, &sums);
    *tally = sums;
    *slice = next;
    return missed;
}
NETINFER_DISPATCH(int, step_slices, (Lanes lanes, int *slice, int last, float step, Tally *tally),
                  (lanes, slice, last, step, tally))

#endif
