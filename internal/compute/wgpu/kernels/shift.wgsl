// Shifting multiplies by a power of two, so that values of any size can be squared.

// A fitting shift brings a magnitude, given as bits, between 2^20 and 2^21. A subnormal stays above 2^-4.
fn fitting_shifts(magnitudes: vec4u) -> vec4i {
    return 147 - vec4i(max(magnitudes >> vec4u(23u), vec4u(1u)));
}

// 0 for an exponent below float32's range.
fn two_to_each(exponents: vec4i) -> vec4f {
    return bitcast<vec4f>(clamp(exponents + 127, vec4i(0), vec4i(254)) << vec4u(23u));
}

// Takes finite values' bits, and is exact for subnormals too. A result below 2^-102 may become 0.
fn shift_four(bits: vec4u, shifts: vec4i) -> vec4f {
    let magnitudes = bits & vec4u(MAGNITUDE);
    let exponents = max(magnitudes >> vec4u(23u), vec4u(1u));
    let significands = magnitudes - ((exponents - 1u) << vec4u(23u));
    let shifted = vec4f(significands) * two_to_each(vec4i(exponents) - 150 + shifts);
    return bitcast<vec4f>(bitcast<vec4u>(shifted) | (bits & vec4u(SIGN)));
}
