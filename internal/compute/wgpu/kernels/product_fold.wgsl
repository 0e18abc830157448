// Each thread adds the slices of four cells to their totals, in order, so the bits do not depend on how slices are
// shared out among launches.

struct Params {
    // Of one slice.
    fours: u32,
    slices: u32,
    // 1 if the totals hold earlier slices.
    continued: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> partials: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> totals: array<vec4f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let four = group_index(id) * THREADS + thread;
    var total = vec4f();
    if params.continued == 1u {
        total = totals[four];
    }
    for (var slice = 0u; slice < params.slices; slice++) {
        total += partials[slice * params.fours + four];
    }
    totals[four] = total;
}
