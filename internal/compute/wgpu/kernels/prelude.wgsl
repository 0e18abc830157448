// Compiled with every kernel, and with the driver's definitions of TYPE_A and TYPE_B.

const BF16 = 0u;
const F16 = 1u;
const F32 = 2u;

const THREADS = 256u;

// Parts of a float32's bits. A magnitude above INFINITY is a NaN.
const SIGN = 0x80000000u;
const MAGNITUDE = 0x7fffffffu;
const INFINITY = 0x7f800000u;

// A box of a block that is bound as array<vec4u>. start and pitch count those loads of 16 bytes.
struct Window {
    start: u32,
    pitch: u32,
    rows: u32,
    cols: u32,
}

// The driver splits a large launch into dispatches, and puts the place of each behind the kernel's parameters.
struct Dispatch {
    params: array<vec4u, 8>,
    first_group: u32,
}

@group(0) @binding(7) var<uniform> this_dispatch: Dispatch;

// Which of the launch's groups this is.
fn group_index(workgroup_id: vec3u) -> u32 {
    return this_dispatch.first_group + workgroup_id.x;
}

fn values_per_load(dtype: u32) -> u32 {
    return select(8u, 4u, dtype == F32);
}

// Widening gives the bits of a float32, and uses only integers, since a device may flush subnormals and change NaNs.

fn widen_f16(halves: vec4u) -> vec4u {
    let magnitude = halves & vec4u(0x7fffu);
    // The exponent's bias grows from 15 to 127, and that of Inf and NaN becomes all ones.
    let rebias = select(vec4u(112u << 23u), vec4u(224u << 23u), magnitude >= vec4u(0x7c00u));
    let normal = (magnitude << vec4u(13u)) + rebias;
    // A subnormal counts 2^-24. Its leading one moves to bit 23, where it adds the last 1 to the exponent.
    let leading = firstLeadingBit(magnitude | vec4u(1u));
    let subnormal = ((leading + 102u) << vec4u(23u)) + (magnitude << (23u - leading));
    let small = select(subnormal, vec4u(0u), magnitude == vec4u(0u));
    return select(normal, small, magnitude < vec4u(0x400u)) | ((halves & vec4u(0x8000u)) << vec4u(16u));
}

// Four values of a load: the first four if part is 0, and the last four of 16-bit values if it is 1.
fn widen_four(dtype: u32, loaded: vec4u, part: u32) -> vec4u {
    if dtype == F32 {
        return loaded;
    }
    let words = select(loaded.xxyy, loaded.zzww, part == 1u);
    let halves = (words >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    if dtype == BF16 {
        return halves << vec4u(16u);
    }
    return widen_f16(halves);
}

// One value of a load. index is below values_per_load(dtype).
fn widen_at(dtype: u32, loaded: vec4u, index: u32) -> u32 {
    if dtype == F32 {
        return loaded[index];
    }
    let bits = (loaded[index / 2u] >> (index % 2u * 16u)) & 0xffffu;
    if dtype == BF16 {
        return bits << 16u;
    }
    return widen_f16(vec4u(bits)).x;
}

// Reductions give every thread the combination over the group, of four words at once and in a fixed order. All threads
// must call them together, with their local_invocation_index. They take 4 KiB of the group's memory.

const ADD_FLOATS = 0u;
const ADD_INTEGERS = 1u;
const GREATEST = 2u;

// A run of 16 threads' words is combined by one thread, and then every thread combines the 16 runs.
const RUN = 16u;

var<workgroup> reducing: array<vec4u, THREADS>;

fn combine_words(how: u32, a: vec4u, b: vec4u) -> vec4u {
    if how == ADD_FLOATS {
        return bitcast<vec4u>(bitcast<vec4f>(a) + bitcast<vec4f>(b));
    }
    return select(max(a, b), a + b, how == ADD_INTEGERS);
}

fn combine_run(how: u32, first: u32, step: u32) -> vec4u {
    var combined = reducing[first];
    for (var i = 1u; i < RUN; i++) {
        combined = combine_words(how, combined, reducing[first + i * step]);
    }
    return combined;
}

fn reduce_group(how: u32, thread: u32, words: vec4u) -> vec4u {
    reducing[thread] = words;
    workgroupBarrier();
    if thread < RUN {
        reducing[thread] = combine_run(how, thread, RUN);
    }
    workgroupBarrier();
    let combined = combine_run(how, 0u, 1u);
    workgroupBarrier(); // The next call writes reducing again.
    return combined;
}

fn group_sum(thread: u32, values: vec4f) -> vec4f {
    return bitcast<vec4f>(reduce_group(ADD_FLOATS, thread, bitcast<vec4u>(values)));
}

fn group_count(thread: u32, counts: vec4u) -> vec4u {
    return reduce_group(ADD_INTEGERS, thread, counts);
}

// For a least word, pass its complement. Magnitudes' bits order as the magnitudes do.
fn group_max(thread: u32, words: vec4u) -> vec4u {
    return reduce_group(GREATEST, thread, words);
}
