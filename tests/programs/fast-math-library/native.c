#include <xmmintrin.h>

// As a library does that was linked with -ffast-math.
__attribute__((constructor)) static void flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
