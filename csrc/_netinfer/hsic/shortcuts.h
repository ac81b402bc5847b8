/* The vector loops of `shortcuts.pyx`. `from_a` and `from_t` are rows of distances.
 * Every row is padded to a multiple of 64, with nodes that nothing reaches.
 */
#include <stdint.h>

#include "base/bits.h"
#include "base/dispatch.h"

enum { NO_DETOUR = -1 };

/* Write how much longer each source's way to t is through a, if an edge at a could shorten it.
 * List the sources for which that differs from `old`, and return their number.
 */
NETINFER_LOOP int find_detours_loop(const int16_t *from_a, const int16_t *from_t, int16_t span,
                                    int n_nodes, const int16_t *old, int16_t *detours, int *changed)
{
    int count = 0;
    for (int first = 0; first < n_nodes; first += 32, from_a += 32, from_t += 32) {
        const int16_t *before = old + first;
        int16_t *after = detours + first, any = 0;
        NETINFER_SIMD_OR(any)
        for (int s = 0; s < 32; s++) {
            const int16_t lead = from_t[s] - from_a[s];
            after[s] = lead > 1 ? (int16_t)(span - lead) : NO_DETOUR;
            any |= before[s] ^ after[s];
        }
        uint32_t word = 0;
        if (any)
            NETINFER_SIMD_OR(word)
            for (uint32_t s = 0; s < 32; s++)
                word |= (uint32_t)(before[s] != after[s]) << s;
        for (; word; word &= word - 1)
            changed[count++] = first + lowest_bit(word);
    }
    return count;
}
NETINFER_DISPATCH(int, find_detours,
                  (const int16_t *from_a, const int16_t *from_t, int16_t span, int n_nodes,
                   const int16_t *old, int16_t *detours, int *changed),
                  (from_a, from_t, span, n_nodes, old, detours, changed))

/* Add to each gains[b] the entry for what the edge to b takes off a's way to t. */
NETINFER_LOOP void add_by_saving_loop(double *restrict gains, const double *restrict by_saving,
                                      const int16_t *from_t, int16_t span, int n_nodes)
{
    const int16_t most = span - 1;
    for (int first = 0; first < n_nodes; first += 16, gains += 16, from_t += 16) {
        int16_t savings[16], any = 0;
        NETINFER_SIMD_OR(any)
        for (int b = 0; b < 16; b++)
            any |= savings[b] = from_t[b] < most ? (int16_t)(most - from_t[b]) : 0;
        if (any)
            NETINFER_SIMD
            for (int b = 0; b < 16; b++)
                gains[b] += by_saving[savings[b]];
    }
}
NETINFER_DISPATCH(void, add_by_saving,
                  (double *gains, const double *by_saving, const int16_t *from_t, int16_t span,
                   int n_nodes),
                  (gains, by_saving, from_t, span, n_nodes))
