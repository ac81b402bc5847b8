/* The least few of a stream of sizes, kept in order without a branch. */
#ifndef NETINFER_LEAST_H
#define NETINFER_LEAST_H

#include "base/dispatch.h"

#if NETINFER_X86
#include <emmintrin.h>
#endif

enum { N_LEAST = 4 };

static inline void keep_if_least(float *least, float size)
{
#if NETINFER_X86
    __m128 old = _mm_loadu_ps(least);
    __m128 previous = _mm_castsi128_ps(_mm_slli_si128(_mm_castps_si128(old), sizeof(float)));
    _mm_storeu_ps(least, _mm_min_ps(old, _mm_max_ps(previous, _mm_set1_ps(size))));
#else
    for (int place = N_LEAST - 1; place >= 0; place--) {
        float rival = place > 0 && least[place - 1] > size ? least[place - 1] : size;
        least[place] = least[place] < rival ? least[place] : rival;
    }
#endif
}

#endif
