// settle has a value computed by this point, and hides from the compiler how it came about. It is no instruction. In long
// unrolled code the compiler otherwise puts sums off until they are needed, and runs out of registers for their terms.
#include "prelude.cuh"

#if defined(__NVPTX__)
DEVICE void settle(float& value) { asm volatile("" : "+f"(value)); }
DEVICE void settle(u32& value) { asm volatile("" : "+r"(value)); }
DEVICE void settle(u64& value) { asm volatile("" : "+l"(value)); }
#elif defined(__HIP__)
template <class T> DEVICE void settle(T& value) { asm volatile("" : "+v"(value)); }
#else
template <class T> DEVICE void settle(T&) {}
#endif

template <u32 N, class T> DEVICE void settle_first(T* values) {
#pragma unroll
  for (u32 i = 0; i < N; i++) settle(values[i]);
}
