// Scaling on bit patterns, which is exact for subnormals too.
#include "summary.cuh"

// Values are scaled until the greatest has this exponent field, and so lies in [2^23, 2^24). The fourth powers of a whole
// block then have a finite sum, and the squares of DEEPEST lower octaves are normal.
constexpr u32 TOP_FIELD = 150, DEEPEST = 86;

// height_of numbers the octaves from 1, which holds the least subnormal. Zero has height 0.
DEVICE u32 height_of(u32 magnitude) { return magnitude >> 23 == 0 ? 32 - leading_zeros(magnitude) : (magnitude >> 23) + 23; }

// scaled moves a finite value by as much as takes the height top to TOP_FIELD.
DEVICE float scaled(u32 bits, u32 top) {
  u32 magnitude = bits & MAGNITUDE, height = height_of(magnitude), depth = top - height;
  u32 fraction = (magnitude << (24 - min(height, 24u))) & 0x7fffffu;
  return magnitude == 0 || depth >= TOP_FIELD ? 0 : float_of((bits & SIGN) | (TOP_FIELD - depth) << 23 | fraction);
}

// From this height up, values are normal and so is the factor that scales them.
constexpr u32 LOWEST_MULTIPLIED = 46;

// factor_for does by one multiplication what scaled does.
DEVICE float factor_for(u32 top) { return float_of((2 * TOP_FIELD - max(top, LOWEST_MULTIPLIED)) << 23); }

// unscaled_squares is the wide float for a sum of the squares of values that were scaled for top.
DEVICE u32 unscaled_squares(float squares, u32 top) { return wide_of(squares, 2 * top + 38); }

DEVICE u32 finite_or_zero(u32 bits) { return (bits & INFINITY) == INFINITY ? 0 : bits; }
