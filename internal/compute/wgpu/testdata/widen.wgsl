// Widens every value of a block, once four at a time and once alone.

@group(0) @binding(1) var<storage, read> block: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> by_fours: array<u32>;
@group(0) @binding(3) var<storage, read_write> alone: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let value = group_index(id) * THREADS + thread;
    let loaded = block[value / values_per_load(TYPE_B)];
    let index = value % values_per_load(TYPE_B);
    by_fours[value] = widen_four(TYPE_B, loaded, index / 4u)[index % 4u];
    alone[value] = widen_at(TYPE_B, loaded, index);
}
