from libc.stdint cimport uintptr_t

# Padding would hide a small overrun from the address sanitizer.
cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__
    #define ALIGNMENT 1
    #else
    #define ALIGNMENT 64
    #endif
    """
    const size_t ALIGNMENT


cdef inline void* allocate(list owner, size_t count, size_t item_size) except NULL:
    """Zeroed memory that starts on a cache line, and lives as long as `owner`."""
    import numpy as np
    return aligned_within(owner, np.zeros(count * item_size + ALIGNMENT, dtype=np.uint8))


cdef inline void* reserve(list owner, size_t count, size_t item_size) except NULL:
    """As `allocate`, but not zeroed, so that pages which are never written cost nothing."""
    import numpy as np
    return aligned_within(owner, np.empty(count * item_size + ALIGNMENT, dtype=np.uint8))


cdef inline void* aligned_within(list owner, unsigned char[::1] block) except NULL:
    owner.append(block)
    return <void*>((<uintptr_t>&block[0] + ALIGNMENT - 1) & ~<uintptr_t>(ALIGNMENT - 1))
