/* Bit counts, bit scans and prefetching. The scans need a word that is not zero. */
#ifndef NETINFER_BITS_H
#define NETINFER_BITS_H

#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>
static inline int lowest_bit(uint64_t word)
{
    unsigned long index;
    _BitScanForward64(&index, word);
    return (int)index;
}
static inline int highest_bit(uint64_t word)
{
    unsigned long index;
    _BitScanReverse64(&index, word);
    return (int)index;
}
static inline int count_bits(uint64_t word) { return (int)__popcnt64(word); }
static inline void prefetch(const void *address) { (void)address; }
#else
static inline int lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
static inline int highest_bit(uint64_t word) { return 63 - __builtin_clzll(word); }
/* A macro, so that it takes the instructions of the path that uses it. */
#define count_bits __builtin_popcountll
/* Without the empty statement, gcc drops the calls to a function that only prefetches. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ __volatile__("");
}
#endif

#endif
