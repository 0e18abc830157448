// Each group mixes a word of two inputs into its word of the output, in a way that shows the order of launches.

struct Params {
    @size(124) factor: u32,
    last: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<u32>;
@group(0) @binding(2) var<storage, read> b: array<u32>;
@group(0) @binding(3) var<storage, read_write> mixed: array<u32>;

// One thread to a group keeps a launch of very many groups quick.
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u) {
    let i = group_index(id);
    mixed[i] = mixed[i] * params.factor + a[i] + 2u * b[i] + params.last;
}
