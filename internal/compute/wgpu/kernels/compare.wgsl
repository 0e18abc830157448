// Each group describes a tile of two windows, and their change d = B − A.
//
// One pass counts, and adds up the values as they are. If the tile turns out too large or too small for float32, a
// second adds them up again, with A, B and d each shifted to fit. Last, the few threads that saw the greatest rounded
// |d| look at those rows again, for the pair whose exact |d| is greatest.

// include shift.wgsl

struct Params {
    a: Window,
    b: Window,
    zero: u32, // see settled
}

// device.pairRecord
struct Record {
    aa: f32, bb: f32, ab: f32, ad: f32,
    d: f32, abs_d: f32, dd: f32, dddd: f32,
    non_finite: u32, // Its high half counts those that are finite in A.
    // differing counts finite pairs of unequal bits, and changed those of unequal values.
    differing: u32, changed: u32, collapsed: u32,
    shift_a: i32, shift_b: i32, shift_d: i32,
    doubtful: u32,
    widest_a: u32, widest_b: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> block_a: array<vec4u>;
@group(0) @binding(2) var<storage, read> block_b: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> records: array<Record>;

const TILE_SIDE = 128u;
// A thread takes eight neighbouring columns, of every ROW_STEP-th row.
const THREADS_ACROSS = TILE_SIDE / 8u;
const ROW_STEP = THREADS / THREADS_ACROSS;

const ZEROS = vec4u(0u);

// first, first + ROW_STEP and so on, below end.
struct Rows { first: u32, end: u32 }

// Hides where values came from, so that a compiler with fast math cannot regroup the subtractions that made them.
fn settled(values: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(values) ^ vec4u(params.zero));
}

fn magnitudes_of(bits: vec4u) -> vec4u { return bits & vec4u(MAGNITUDE); }
fn greatest_of(words: vec4u) -> u32 { return max(max(words.x, words.y), max(words.z, words.w)); }
fn count_of(flags: vec4<bool>) -> u32 { return dot(vec4u(flags), vec4u(1u)); }

// Reading.

// Eight pairs as they are stored. The second loads are the first again, unless the type is F32.
struct Loads { a: vec4u, second_a: vec4u, b: vec4u, second_b: vec4u }

fn load_pairs(row: u32, col: u32) -> Loads {
    let a = params.a.start + row * params.a.pitch + col / values_per_load(TYPE_A);
    let b = params.b.start + row * params.b.pitch + col / values_per_load(TYPE_B);
    return Loads(block_a[a], block_a[a + u32(TYPE_A == F32)], block_b[b], block_b[b + u32(TYPE_B == F32)]);
}

// Four pairs' bits. Zeros, which add to nothing, take the place of those that are not finite or not in the window.
struct Pairs {
    a: vec4u,
    b: vec4u,
    changed: vec4<bool>,
    non_finite: vec4<bool>,
    new_non_finite: vec4<bool>,
}

fn pairs_of(loads: Loads, col: u32, part: u32) -> Pairs {
    let a = widen_four(TYPE_A, select(loads.a, loads.second_a, part == 1u), part);
    let b = widen_four(TYPE_B, select(loads.b, loads.second_b, part == 1u), part);
    let inside = col + part * 4u + vec4u(0u, 1u, 2u, 3u) < vec4u(params.a.cols);
    let finite_a = magnitudes_of(a) < vec4u(INFINITY);
    let kept = inside & finite_a & (magnitudes_of(b) < vec4u(INFINITY));
    let changed = kept & (a != b) & (magnitudes_of(a | b) != ZEROS);
    return Pairs(select(ZEROS, a, kept), select(ZEROS, b, kept), changed, inside & !kept, inside & !kept & finite_a);
}

// Sums.

struct Sums {
    products: vec4f, // aa, bb, ab, ad
    changes: vec4f,  // d, |d|, dd, dddd
}

fn add_four(sums: Sums, a: vec4f, b: vec4f, d: vec4f) -> Sums {
    let ones = vec4f(1.0);
    return Sums(
        sums.products + vec4f(dot(a, a), dot(b, b), dot(a, b), dot(a, d)),
        sums.changes + vec4f(dot(d, ones), dot(abs(d), ones), dot(d, d), dot(d * d, d * d)),
    );
}

struct Totals { sums: Sums, counts: vec4u, tops: vec3u }

// The words of Totals, each in a line with a place for every thread. This takes a quarter of the barriers that the
// prelude's reductions would, and far fewer loads.
const WORDS = 15u;
var<workgroup> lines: array<array<u32, THREADS>, WORDS>;

fn combine_line(word: u32, first: u32, step: u32) {
    var combined = lines[word][first];
    for (var i = 1u; i < RUN; i++) {
        let next = lines[word][first + i * step];
        let as_integers = select(max(combined, next), combined + next, word < 12u);
        combined = select(as_integers, bitcast<u32>(bitcast<f32>(combined) + bitcast<f32>(next)), word < 8u);
    }
    lines[word][first] = combined;
}

// All threads call it together, and a barrier must come between two calls.
fn totals_of_group(thread: u32, own: Totals) -> Totals {
    var words = array(bitcast<vec4u>(own.sums.products), bitcast<vec4u>(own.sums.changes), own.counts, own.tops.xyzz);
    for (var word = 0u; word < WORDS; word++) {
        lines[word][thread] = words[word / 4u][word % 4u];
    }
    workgroupBarrier();
    if thread < WORDS * RUN {
        combine_line(thread / RUN, thread % RUN, RUN);
    }
    workgroupBarrier();
    if thread < WORDS {
        combine_line(thread, 0u, 1u);
    }
    workgroupBarrier();
    for (var word = 0u; word < WORDS; word++) {
        words[word / 4u][word % 4u] = lines[word][0];
    }
    return Totals(Sums(bitcast<vec4f>(words[0]), bitcast<vec4f>(words[1])), words[2], words[3].xyz);
}

// The first pass.

struct Survey {
    sums: Sums,
    counts: vec4u, // as in Record
    tops: vec3u,   // the bits of the greatest |a|, |b| and rounded |d|
    peak: Rows,    // from the first row to the last that holds that |d|
}

fn survey_rows(rows: Rows, col: u32) -> Survey {
    var survey = Survey();
    for (var row = rows.first; row < rows.end; row += ROW_STEP) {
        let loads = load_pairs(row, col);
        var tops = vec3u(0u);
        for (var part = 0u; part < 2u; part++) {
            let pairs = pairs_of(loads, col, part);
            let a = bitcast<vec4f>(pairs.a);
            let b = bitcast<vec4f>(pairs.b);
            let d = settled(b - a);
            survey.sums = add_four(survey.sums, a, b, d);
            survey.counts += vec4u(
                count_of(pairs.non_finite) + (count_of(pairs.new_non_finite) << 16u),
                count_of(pairs.a != pairs.b),
                count_of(pairs.changed),
                count_of(pairs.changed & (magnitudes_of(pairs.b) == ZEROS)),
            );
            tops.x = max(tops.x, greatest_of(magnitudes_of(pairs.a)));
            tops.y = max(tops.y, greatest_of(magnitudes_of(pairs.b)));
            tops.z = max(tops.z, greatest_of(magnitudes_of(bitcast<vec4u>(d))));
        }
        survey.peak.first = select(survey.peak.first, row, tops.z > survey.tops.z);
        survey.peak.end = select(survey.peak.end, row + 1u, tops.z >= survey.tops.z);
        survey.tops = max(survey.tops, tops);
    }
    return survey;
}

// Whether no sum can have overflowed, nor lost a noticeable part to underflow.
fn stands(sums: Sums, tops: vec3u, changed: u32) -> bool {
    let absent = vec3u(tops.xy, changed) == vec3u(0u);
    let octaves = vec3u(30u, 30u, 22u);
    let within = (tops >= (127u - octaves) << vec3u(23u)) & (tops <= (127u + octaves) << vec3u(23u));
    let mixed_stand = absent.xx | absent.yz | (abs(sums.products.zw) >= vec2f(0x1p-60f));
    return all(absent | within) && all(mixed_stand);
}

// The second pass.

// Shifted products below FAINT may have underflowed. In a sum of CLEAR or more, that does not show.
const FAINT = vec4f(0x1p-50f);
const CLEAR = vec2f(0x1p-40f);

// Its counts are of the faint products in ab and in ad.
fn add_shifted(rows: Rows, col: u32, shifts: vec4i) -> Totals {
    var total = Totals();
    for (var row = rows.first; row < rows.end; row += ROW_STEP) {
        let loads = load_pairs(row, col);
        for (var part = 0u; part < 2u; part++) {
            let pairs = pairs_of(loads, col, part);
            let a = shift_four(pairs.a, shifts.xxxx);
            let b = shift_four(pairs.b, shifts.yyyy);
            // Values that differ are at most 2^24 times their difference, so only equal ones can overflow by its shift.
            let before = shift_four(select(ZEROS, pairs.a, pairs.changed), shifts.zzzz);
            let d = settled(shift_four(select(ZEROS, pairs.b, pairs.changed), shifts.zzzz) - before);
            total.sums = add_four(total.sums, a, b, d);
            let has_a = magnitudes_of(pairs.a) != ZEROS;
            total.counts.x += count_of(has_a & (magnitudes_of(pairs.b) != ZEROS) & (abs(a * b) < FAINT));
            total.counts.y += count_of(has_a & pairs.changed & (abs(a * d) < FAINT));
        }
    }
    return total;
}

// The widest pair.

// A pair's shifted |d| is exactly a rounded part and a rest. Both are kept as words that order as they do.
struct Gap { rounded: u32, rest: u32, a: u32, b: u32 }

fn wider(x: Gap, y: Gap) -> Gap {
    if y.rounded > x.rounded || (y.rounded == x.rounded && y.rest > x.rest) {
        return y;
    }
    return x;
}

fn widest_of_four(pairs: Pairs, shifts: vec4i) -> Gap {
    let a = select(ZEROS, pairs.a, pairs.changed);
    let b = select(ZEROS, pairs.b, pairs.changed);
    let a_is_larger = magnitudes_of(a) > magnitudes_of(b);
    let larger = select(b, a, a_is_larger);
    let high = shift_four(magnitudes_of(larger), shifts);
    let low = shift_four(select(a, b, a_is_larger) ^ (larger & vec4u(SIGN)), shifts);
    let rounded = settled(high - low);
    let rest = bitcast<vec4u>(settled(high - rounded) - low);
    let rest_in_order = select(~rest, rest | vec4u(SIGN), rest < vec4u(SIGN));
    var widest = Gap();
    for (var i = 0u; i < 4u; i++) {
        widest = wider(widest, Gap(bitcast<u32>(rounded[i]) & MAGNITUDE, rest_in_order[i], a[i], b[i]));
    }
    return widest;
}

fn widest_of_rows(rows: Rows, col: u32, shift: i32) -> Gap {
    var widest = Gap();
    for (var row = rows.first; row < rows.end; row += ROW_STEP) {
        let loads = load_pairs(row, col);
        for (var part = 0u; part < 2u; part++) {
            widest = wider(widest, widest_of_four(pairs_of(loads, col, part), vec4i(shift)));
        }
    }
    return widest;
}

var<workgroup> bids: array<atomic<u32>, 3>;

// True for one thread, whose gap is as wide as any. bids must have been cleared before a barrier.
fn has_widest(thread: u32, gap: Gap) -> bool {
    var words = array(gap.rounded, gap.rest, thread);
    // If nothing changed, the first thread stands in with a pair of zeros.
    var leads = gap.rounded > 0u || thread == 0u;
    for (var i = 0u; i < 3u; i++) {
        if leads {
            atomicMax(&bids[i], words[i]);
        }
        workgroupBarrier();
        leads &= words[i] == atomicLoad(&bids[i]);
    }
    return leads;
}

// Barriers may follow a branch only on a value that comes from workgroupUniformLoad.
var<workgroup> first_pass_stands: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = group_index(id);
    let across = (params.a.cols + TILE_SIDE - 1u) / TILE_SIDE;
    let top = tile / across * TILE_SIDE;
    let col = tile % across * TILE_SIDE + thread % THREADS_ACROSS * 8u;
    let rows = Rows(top + thread / THREADS_ACROSS, select(0u, min(top + TILE_SIDE, params.a.rows), col < params.a.cols));
    if thread < 3u {
        atomicStore(&bids[thread], 0u);
    }

    let own = survey_rows(rows, col);
    let totals = totals_of_group(thread, Totals(own.sums, own.counts, own.tops));
    let counts = totals.counts;
    let fitting = fitting_shifts(totals.tops.xyzz);
    if thread == 0u {
        first_pass_stands = u32(stands(totals.sums, totals.tops, counts.z));
    }

    var sums = totals.sums;
    var shifts = vec4i(0);
    var doubtful = false;
    // Rounding keeps the order of differences, though it may make them equal.
    var contested = Rows(own.peak.first, select(0u, own.peak.end, own.tops.z == totals.tops.z));
    if workgroupUniformLoad(&first_pass_stands) == 0u {
        shifts = fitting;
        let shifted = totals_of_group(thread, add_shifted(rows, col, shifts));
        sums = shifted.sums;
        doubtful = any((shifted.counts.xy > vec2u(0u)) & (abs(sums.products.zw) < CLEAR));
        contested = rows;
    }

    contested.end = select(0u, contested.end, counts.z > 0u);
    let widest = widest_of_rows(contested, col, fitting.z);
    if has_widest(thread, widest) {
        records[tile] = Record(
            sums.products.x, sums.products.y, sums.products.z, sums.products.w,
            sums.changes.x, sums.changes.y, sums.changes.z, sums.changes.w,
            counts.x, counts.y, counts.z, counts.w,
            shifts.x, shifts.y, shifts.z, u32(doubtful), widest.a, widest.b,
        );
    }
}
