/* The single-precision filter: which pairs of two leaves may be cheap enough to look at?
 *
 * A panel holds a leaf's points feature by feature. Row r and column c pass unless their distance
 * exceeds allowances[r] + potentials[c]. The caller pads both for rounding, and checks every pair
 * that passes in double precision, so the paths are free to round differently.
 *
 * Wide Euclidean points first go by the cosine of their directions, in 16 bits, which is three
 * times as quick. It cannot tell apart points that lie close together for their distance from the
 * centre, so where it passes many pairs, they are filtered again by differences. One table of such
 * bounds can serve both leaves.
 */
#ifndef NETINFER_FILTER_H
#define NETINFER_FILTER_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/bits.h"
#include "base/dispatch.h"
#include "matching/distance.h"

enum { LEAF_SIZE = 64 };
/* A direction has about this length, so that no sum in a dot product overflows 32 bits. */
enum { WHOLE_LENGTH = 30000 };
/* So many numbers of two leaves' directions fit in the first-level cache, beside their sums. */
enum { STRETCH = 64 };
/* A row that passes so many columns is quicker to filter again than to cost exactly. */
enum { MANY_COLUMNS = 6 };
/* Up to this many rows, testing against the box first costs more than it can save. */
enum { FEW_ROWS = 16 };

typedef struct {
    int n_features, n_numbers; /* the other features are codes */
    const float *least_mismatch; /* what each code adds, if it differs */
    int norm;
    int take_root; /* compare distances, not their squares */
    const float *row_panel, *allowances;
    const float *column_panel, *potentials;
    const float *column_box; /* the lower corner, then the upper */
    float highest_potential;
    /* NULL, or panels of two numbers at a time */
    const int16_t *row_directions, *column_directions;
    const float *row_lengths, *column_lengths;
    float cosine_error;
    /* NULL, or what `bound_squares` gave for these leaves: by row, or by column if turned */
    const float *squares;
    int is_turned;
} LeafPair;

/* Unrolled, so that the sums stay in registers. */
#define EACH_VECTOR                                                \
    NETINFER_UNROLL for (int r = 0; r < ROWS_AT_ONCE; r++)         \
        NETINFER_UNROLL for (int v = 0; v < VECTORS_AT_ONCE; v++)

/* Four lanes in plain C, which compilers map to whatever vectors the target always has. */
typedef struct { float lanes[4]; } Quad;

#define QUAD_OPERATION(name, parameters, value)   \
    static inline Quad quad_##name parameters     \
    {                                             \
        Quad result;                              \
        for (int i = 0; i < 4; i++)               \
            result.lanes[i] = value;              \
        return result;                            \
    }
QUAD_OPERATION(loadu_ps, (const float *source), source[i])
QUAD_OPERATION(set1_ps, (float value), value)
QUAD_OPERATION(add_ps, (Quad a, Quad b), a.lanes[i] + b.lanes[i])
QUAD_OPERATION(sub_ps, (Quad a, Quad b), a.lanes[i] - b.lanes[i])
QUAD_OPERATION(mul_ps, (Quad a, Quad b), a.lanes[i] * b.lanes[i])
QUAD_OPERATION(abs_ps, (Quad a), fabsf(a.lanes[i]))
QUAD_OPERATION(min_ps, (Quad a, Quad b), a.lanes[i] < b.lanes[i] ? a.lanes[i] : b.lanes[i])
QUAD_OPERATION(max_ps, (Quad a, Quad b), a.lanes[i] > b.lanes[i] ? a.lanes[i] : b.lanes[i])
QUAD_OPERATION(fmadd_ps, (Quad a, Quad b, Quad c), a.lanes[i] * b.lanes[i] + c.lanes[i])

static inline unsigned quad_not_greater(Quad a, Quad b)
{
    unsigned bits = 0;
    for (int i = 0; i < 4; i++)
        bits |= (unsigned)!(a.lanes[i] > b.lanes[i]) << i;
    return bits;
}

#define FILTER(name) name##_portable
#define TARGET
#define VECTOR Quad
#define WIDTH 4
#define ROWS_AT_ONCE 4
#define VECTORS_AT_ONCE 2
#define OP(name) quad_##name##_ps
#define ABS(a) quad_abs_ps(a)
#define NOT_GREATER(a, b) quad_not_greater(a, b)
#include "matching/filter_path.h"

#if NETINFER_X86
#include <immintrin.h>

#define FILTER(name) name##_avx2
#define TARGET NETINFER_AVX2
#define VECTOR __m256
#define WIDTH 8
#define ROWS_AT_ONCE 4
#define VECTORS_AT_ONCE 2
#define OP(name) _mm256_##name##_ps
#define ABS(a) _mm256_andnot_ps(_mm256_set1_ps(-0.0f), a)
#define NOT_GREATER(a, b) _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ))
#define WHOLE __m256i
#define WHOLE_OP(name) _mm256_##name
#include "matching/filter_path.h"

#define FILTER(name) name##_avx512
#define TARGET NETINFER_AVX512
#define VECTOR __m512
#define WIDTH 16
#define ROWS_AT_ONCE 4
#define VECTORS_AT_ONCE 4
#define OP(name) _mm512_##name##_ps
#define ABS(a) _mm512_abs_ps(a)
#define NOT_GREATER(a, b) _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ)
#define WHOLE __m512i
#define WHOLE_OP(name) _mm512_##name
#include "matching/filter_path.h"

/* Only some processors with AVX-512 multiply and add whole numbers in one step. */
#define HAS_VNNI
#define FILTER(name) name##_vnni
#define TARGET __attribute__((target(NETINFER_AVX512_FEATURES ",avx512vnni")))
#define VECTOR __m512
#define WIDTH 16
#define ROWS_AT_ONCE 8
#define VECTORS_AT_ONCE 2
#define OP(name) _mm512_##name##_ps
#define ABS(a) _mm512_abs_ps(a)
#define NOT_GREATER(a, b) _mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ)
#define WHOLE __m512i
#define WHOLE_OP(name) _mm512_##name
#include "matching/filter_path.h"

static inline int has_vnni(int path)
{
    return path == PATH_AVX512 && __builtin_cpu_supports("avx512vnni");
}
#endif

/* Bound the squared distances of all the pairs of two wide leaves, if the path can. */
static inline int bound_squares(int path, const LeafPair *pair, float *squares)
{
#if NETINFER_X86
    if (has_vnni(path))
        fill_squares_vnni(pair, UINT64_MAX, squares);
    else if (path == PATH_AVX512)
        fill_squares_avx512(pair, UINT64_MAX, squares);
    else if (path == PATH_AVX2)
        fill_squares_avx2(pair, UINT64_MAX, squares);
#endif
    return path != PATH_PORTABLE;
}

/* Of the rows in the bit set `rows`, return those with a column that passes, and set passed[r]. */
static inline uint64_t filter_leaves(int path, const LeafPair *pair, uint64_t rows, uint64_t *passed)
{
#if NETINFER_X86
    if (pair->row_directions && has_vnni(path))
        return filter_leaves_vnni(pair, rows, passed);
    if (path == PATH_AVX512)
        return filter_leaves_avx512(pair, rows, passed);
    if (path == PATH_AVX2)
        return filter_leaves_avx2(pair, rows, passed);
#endif
    return filter_leaves_portable(pair, rows, passed);
}

#endif
