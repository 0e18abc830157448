// Shifting multiplies by a power of two, so that values of any size can be squared.

#include "prelude.cuh"

// fitting_shift brings a magnitude, given as bits, between 2^20 and 2^21. A subnormal stays above 2^-4.
DEVICE i32 fitting_shift(u32 magnitude) { return 147 - i32(max(magnitude >> 23, 1u)); }

// two_to is 0 for an exponent below float32's range.
DEVICE float two_to(i32 exponent) { return float_of(u32(clamp(exponent + 127, 0, 254)) << 23); }

// shifted takes a finite value's bits, and is exact for subnormals too. A result below 2^-102 may become 0.
DEVICE float shifted(u32 bits, i32 shift) {
  u32 magnitude = bits & MAGNITUDE;
  u32 exponent = max(magnitude >> 23, 1u);
  u32 significand = magnitude - ((exponent - 1) << 23);
  return float_of(bits_of(float(significand) * two_to(i32(exponent) - 150 + shift)) | (bits & SIGN));
}

// is_within says whether a magnitude, given as bits, is from 2^-octaves to 2^octaves.
DEVICE bool is_within(u32 magnitude, u32 octaves) {
  return magnitude >= (127 - octaves) << 23 && magnitude <= (127 + octaves) << 23;
}
