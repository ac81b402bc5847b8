/* Run-time choice of vector instructions.
 *
 * Write a loop once, as `NETINFER_LOOP type name_loop(...)`, and let NETINFER_DISPATCH compile it
 * for every path and define `name(path, ...)`. The compiler may not reorder or fuse floating-point
 * operations, so all paths give the same bits.
 */
#ifndef NETINFER_DISPATCH_H
#define NETINFER_DISPATCH_H

enum { PATH_PORTABLE, PATH_AVX2, PATH_AVX512 };

#if defined(_MSC_VER)
#define restrict __restrict
#define NETINFER_LOOP static __forceinline
#define NETINFER_UNROLL
/* MSVC refuses `omp simd` under plain /openmp. */
#define NETINFER_SIMD
#define NETINFER_SIMD_OR(bits)
#else
#define NETINFER_PRAGMA(text) _Pragma(#text)
#define NETINFER_UNROLL NETINFER_PRAGMA(GCC unroll 8)
#define NETINFER_SIMD NETINFER_PRAGMA(omp simd)
/* The only reduction on offer: it is exact, and every compiler starts it from 0. */
#define NETINFER_SIMD_OR(bits) NETINFER_PRAGMA(omp simd reduction(| : bits))
#define NETINFER_LOOP static inline __attribute__((always_inline))
#endif

#if defined(__x86_64__) && defined(__GNUC__)
#define NETINFER_X86 1
#define NETINFER_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define NETINFER_AVX512_FEATURES "avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,bmi,bmi2,popcnt"
#define NETINFER_AVX512 __attribute__((target(NETINFER_AVX512_FEATURES)))
#else
#define NETINFER_X86 0
#define NETINFER_AVX2
#define NETINFER_AVX512
#endif

static inline int widest_path(void)
{
#if NETINFER_X86
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
          __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
          __builtin_cpu_supports("popcnt")))
        return PATH_PORTABLE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return PATH_AVX512;
    return PATH_AVX2;
#else
    return PATH_PORTABLE;
#endif
}

#define NETINFER_UNPACK(...) __VA_ARGS__

/* `parameters` and `arguments` are lists in parentheses. `type` may be void. */
#define NETINFER_DISPATCH(type, name, parameters, arguments)                               \
    static type name##_portable parameters { NETINFER_RETURN_##type name##_loop arguments; } \
    NETINFER_AVX2 static type name##_avx2 parameters                                       \
    {                                                                                      \
        NETINFER_RETURN_##type name##_loop arguments;                                      \
    }                                                                                      \
    NETINFER_AVX512 static type name##_avx512 parameters                                   \
    {                                                                                      \
        NETINFER_RETURN_##type name##_loop arguments;                                      \
    }                                                                                      \
    static inline type name(int path, NETINFER_UNPACK parameters)                          \
    {                                                                                      \
        NETINFER_RETURN_##type(path == PATH_AVX512 ? name##_avx512                         \
                               : path == PATH_AVX2 ? name##_avx2                           \
                                                   : name##_portable) arguments;           \
    }

#define NETINFER_RETURN_void
#define NETINFER_RETURN_int return
#define NETINFER_RETURN_double return

#endif
