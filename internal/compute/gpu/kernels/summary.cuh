// What summarise.cu writes and the merging kernels read. device/summary.go describes it.
#include "prelude.cuh"

// The words of a record. Those before SUMS merge by their maximum.
enum : u32 { TOP, POSITIVE, NEGATIVE, NEARNESS, SUMS, COUNTS = SUMS + 4, OCTAVES = COUNTS + 3, RECORD_WORDS = OCTAVES + 16 };

// A wide float has no sign, 10 bits of exponent and 22 of fraction.
constexpr u32 WIDE_FRACTION = 22;

// wide_of is value × 2^raise / 2^384, for a value that is normal or zero.
DEVICE u32 wide_of(float value, u32 raise) {
  return bits_of(value) == 0 ? 0 : (bits_of(value) + 1) / 2 + (raise << WIDE_FRACTION);
}
