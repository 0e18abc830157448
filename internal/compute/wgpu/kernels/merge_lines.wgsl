// Adds up each run of MERGED_PARTS partial sums of squares, for every row or for every column. They are wide floats, as
// device/summary.go describes them, and lie part by part. A thread makes one sum.

const MERGED_PARTS = 16u;
const WIDE_FRACTION = 22u;

struct Params {
    parts: u32,
    lines: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> partial: array<u32>;
@group(0) @binding(2) var<storage, read_write> merged: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(id) * THREADS + thread;
    let first = index / params.lines * MERGED_PARTS;
    let line = index % params.lines;
    if first >= params.parts {
        return;
    }
    let end = min(first + MERGED_PARTS, params.parts);

    var top = 0u;
    for (var part = first; part < end; part++) {
        top = max(top, partial[part * params.lines + line] >> WIDE_FRACTION);
    }
    // A zero counts as 2^-511 here, which vanishes beside the least square that there is.
    var sum = 0.0;
    for (var part = first; part < end; part++) {
        let term = partial[part * params.lines + line];
        let depth = min(top - (term >> WIDE_FRACTION), 126u);
        sum += bitcast<f32>(((127u - depth) << 23u) | ((term << 1u) & 0x7fffffu));
    }
    merged[index] = select((bitcast<u32>(sum) + 1u) / 2u + ((top - 127u) << WIDE_FRACTION), 0u, top == 0u);
}
