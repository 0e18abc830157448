// Merges squares of side × side records into one each. A thread makes one word of a merged record.

// The words of a record, which device/summary.go describes. Those before SUMS merge by their maximum.
const TOP = 0u;
const SUMS = 4u;
const COUNTS = 8u;
const OCTAVES = 11u;
const RECORD_WORDS = 27u;

struct Params {
    down: u32,
    across: u32,
    side: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> records: array<u32>;
@group(0) @binding(2) var<storage, read_write> merged_records: array<u32>;

// 2^-power, or 0 where that is no normal number.
fn half_to_the(power: u32) -> f32 {
    return bitcast<f32>((127u - min(power, 127u)) << 23u);
}

// Adds a record's part in a word to what the earlier records gave. The record's top lies depth octaves lower.
fn merge_word(word: u32, merged: u32, record: u32, depth: u32) -> u32 {
    let own = records[record + word];
    if word < SUMS {
        return max(merged, own);
    }
    if word < COUNTS {
        let power = max(1u, (1u << (word - SUMS)) / 2u); // 1, 1, 2, 4
        return bitcast<u32>(bitcast<f32>(merged) + bitcast<f32>(own) * half_to_the(power * depth));
    }
    if word < OCTAVES {
        return merged + own;
    }
    if word - OCTAVES >= depth {
        return merged + records[record + word - depth];
    }
    return merged;
}

// Where a square's record of that number starts.
fn record_in(corner: vec2u, size: vec2u, number: u32) -> u32 {
    return ((corner.y + number / size.x) * params.across + corner.x + number % size.x) * RECORD_WORDS;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(id) * THREADS + thread;
    let square = index / RECORD_WORDS;
    let merged_across = (params.across + params.side - 1u) / params.side;
    let corner = vec2u(square % merged_across, square / merged_across) * params.side;
    if corner.y >= params.down {
        return;
    }
    let size = min(vec2u(params.side), vec2u(params.across, params.down) - corner);

    var top = 0u;
    for (var i = 0u; i < size.x * size.y; i++) {
        top = max(top, records[record_in(corner, size, i) + TOP]);
    }
    var merged = 0u;
    for (var i = 0u; i < size.x * size.y; i++) {
        let record = record_in(corner, size, i);
        merged = merge_word(index % RECORD_WORDS, merged, record, top - records[record + TOP]);
    }
    merged_records[index] = merged;
}
