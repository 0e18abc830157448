// Float32 arithmetic that equals the CPU's to the bit, although WGSL's division is inexact, its compilers fuse and
// reorder, and its devices flush subnormals.
//
// Weights are shifted: multiplied by 2^params.shift. Shifted up by 32, the CPU's subnormals are normal numbers. Shifted
// down by 32, its largest numbers leave room to notice an overflow. A weight that does not fit makes the thread unsure.

// Shifted down, this is where the CPU overflows.
const CEILING = 0x1p96f;
// Shifted down, nothing that comes of weights from 2^-48 is subnormal.
const LEAST_EXPONENT_DOWN = 79;
// Shifted up, these are the CPU's smallest normal number and its smallest subnormal.
const SMALLEST_NORMAL = 0x1p-94f;
const QUANTUM = 0x1p-117f;

var<private> unsure: bool;

// A result that has been rounded to float32, and a number with the sign of what that left out.
struct Rounded {
    value: f32,
    excess: i32,
}

// The compiler cannot know that params.zero is 0, so it cannot merge this value's last operation with the next.
fn settled(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ params.zero);
}

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>(u32(clamp(exponent, -126, 127) + 127) << 23u);
}

fn with_sign_of(bits: u32, magnitude: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(magnitude) | (bits & SIGN));
}

fn within_range(value: f32) -> f32 {
    unsure = unsure || (bitcast<u32>(value) & MAGNITUDE) >= bitcast<u32>(CEILING);
    return settled(value);
}

fn shifted(bits: u32) -> f32 {
    let magnitude = bits & MAGNITUDE;
    let exponent = exponent_of(magnitude);
    unsure = unsure || (params.shift < 0 && magnitude != 0u && exponent < LEAST_EXPONENT_DOWN);
    let last_place = power_of_two(min(exponent - 150 + params.shift, 100));
    return within_range(with_sign_of(bits, f32(mantissa_of(magnitude)) * last_place));
}

// The bits of a magnitude before it was shifted.
fn unshifted(magnitude: f32) -> u32 {
    if magnitude == 0.0 || (params.shift > 0 && magnitude < SMALLEST_NORMAL) {
        return u32(magnitude * (1.0 / QUANTUM));
    }
    return bitcast<u32>(bitcast<i32>(magnitude) - params.shift * 0x800000);
}

// Rounds a shifted magnitude as the CPU does where it is subnormal. The excess breaks ties that the first rounding made.
fn as_stored(result: Rounded) -> f32 {
    if params.shift < 0 || result.value >= SMALLEST_NORMAL {
        return result.value;
    }
    let quanta = settled(result.value * (1.0 / QUANTUM));
    if quanta - floor(quanta) == 0.5 && result.excess != 0 {
        return (floor(quanta) + f32(result.excess > 0)) * QUANTUM;
    }
    return round(quanta) * QUANTUM;
}

// A plain factor times a shifted magnitude.
fn times(factor: f32, magnitude: f32) -> f32 {
    let a = bitcast<u32>(factor) & MAGNITUDE;
    let b = bitcast<u32>(magnitude);
    let product = settled(abs(factor) * magnitude);
    let bits = bitcast<u32>(product);
    // What was left out is small, so the low words of the two products tell it.
    let dropped = u32(exponent_of(bits) - exponent_of(a) - exponent_of(b) + 150) % 32u;
    let excess = bitcast<i32>(mantissa_of(a) * mantissa_of(b) - (mantissa_of(bits) << dropped));
    return settled(with_sign_of(bitcast<u32>(factor), as_stored(Rounded(product, excess))));
}

// (a + tail) ÷ b to the nearest float32, for magnitudes a and b and a tail of at most half a's last place. A quotient
// beyond 2^-126 or 2^100 stays near there.
fn divide_sum(a: f32, tail: f32, b: f32) -> Rounded {
    if a == 0.0 {
        return Rounded();
    }
    let divisor = mantissa_of(bitcast<u32>(b));
    var dividend = mantissa_of(bitcast<u32>(a));
    var exponent = exponent_of(bitcast<u32>(a));
    if dividend < divisor || (dividend == divisor && tail < 0.0) {
        dividend *= 2u;
        exponent--;
    }
    // The device's quotient is within 8 places, and the remainder corrects it. That is doubled, to round to nearest.
    let guess = u32(f32(dividend) / f32(divisor) * 0x1p23f);
    let tail_part = settled(tail * power_of_two(87 - exponent / 2)) * power_of_two(87 - (exponent + 1) / 2);
    let remainder = 2u * ((dividend << 23u) - guess * divisor) + bitcast<u32>(i32(floor(tail_part))) + 17u * divisor;
    var mantissa = guess + remainder / (2u * divisor) - 8u;
    let past_tie = remainder % (2u * divisor);
    var excess = i32(past_tie) - i32(divisor);
    if past_tie == 0u && mantissa % 2u == 1u {
        mantissa--;
        excess = 1;
    }
    // This near a tie, it matters that the CPU rounds to float64 first.
    unsure = unsure || (tail_part != floor(tail_part) && (past_tie == 0u || past_tie == 2u * divisor - 1u));
    let octave = clamp(exponent - exponent_of(bitcast<u32>(b)), -126, 100);
    return Rounded(bitcast<f32>((u32(octave + 126) << 23u) + mantissa), excess);
}

// A value divided by a magnitude.
fn divide(a: f32, b: f32) -> f32 {
    return with_sign_of(bitcast<u32>(a), divide_sum(abs(a), 0.0, b).value);
}

// (high − low) ÷ parts, where the difference is not rounded first.
fn divide_range(low: f32, high: f32, parts: f32) -> f32 {
    let range = within_range(high - low);
    let of_low = settled(high - range);
    let tail = settled(high - settled(range + of_low)) + settled(of_low - low);
    return as_stored(divide_sum(abs(range), tail, parts));
}
