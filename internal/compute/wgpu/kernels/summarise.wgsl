// Each group summarises a tile, in two passes: the first finds its extremes, and the second sums its scaled values.
// A thread has 8 neighbouring columns of every 16th row. device/summary.go describes the records and the wide floats.

const SIDE = 128u;
const STRIPS = 16u;
const BANDS = THREADS / STRIPS;

// Values are scaled until the greatest has this exponent field, and so lies in [2^23, 2^24). The fourth powers of a whole
// block then have a finite sum, and the squares of DEEPEST lower octaves are normal.
const TOP_FIELD = 150u;
const DEEPEST = 86u;

struct Params {
    window: Window,
    across: u32, // tiles in a row of them
    wants_rows: u32,
    wants_cols: u32,
}

struct Record {
    top: u32,
    positive: u32,
    negative: u32,
    nearness: u32,
    sums: array<f32, 4>,
    counts: array<u32, 3>,
    octaves: array<u32, 16>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> block: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> records: array<Record>;
@group(0) @binding(3) var<storage, read_write> row_squares: array<u32>;
@group(0) @binding(4) var<storage, read_write> col_squares: array<u32>;

// The squares of each row, and later of each column, in 16 parts. The padding keeps a line's parts in different banks.
var<workgroup> line_parts: array<array<f32, SIDE + 2u>, 16>;

fn greatest_of(words: vec4u) -> u32 {
    return max(max(words.x, words.y), max(words.z, words.w));
}

fn sum_of(values: vec4f) -> f32 {
    return (values.x + values.y) + (values.z + values.w);
}

fn count_of(holds: vec4<bool>) -> u32 {
    return dot(vec4u(holds), vec4u(1u));
}

fn finite_or_zero(bits: vec4u) -> vec4u {
    return select(bits, vec4u(0u), (bits & vec4u(INFINITY)) == vec4u(INFINITY));
}

// Heights number the octaves from 1, which holds the least subnormal. Zero has height 0.
fn heights_of(magnitudes: vec4u) -> vec4u {
    let fields = magnitudes >> vec4u(23u);
    return select(fields + 23u, 32u - countLeadingZeros(magnitudes), fields == vec4u(0u));
}

fn height_of(magnitude: u32) -> u32 {
    return heights_of(vec4u(magnitude)).x;
}

// Moves finite values by as much as takes the height top to TOP_FIELD. It works on bits, so subnormals are exact too.
fn scaled(bits: vec4u, top: u32) -> vec4f {
    let magnitudes = bits & vec4u(MAGNITUDE);
    let heights = heights_of(magnitudes);
    let depths = top - heights;
    let fractions = (magnitudes << (24u - min(heights, vec4u(24u)))) & vec4u(0x7fffffu);
    let moved = (bits & vec4u(SIGN)) | ((TOP_FIELD - depths) << vec4u(23u)) | fractions;
    return bitcast<vec4f>(select(moved, vec4u(0u), (magnitudes == vec4u(0u)) | (depths >= vec4u(TOP_FIELD))));
}

// The wide float for a sum of the squares of values that were scaled for top.
fn unscaled_squares(squares: f32, top: u32) -> u32 {
    let bits = bitcast<u32>(squares);
    return select((bits + 1u) / 2u + ((2u * top + 38u) << 22u), 0u, bits == 0u);
}

// The bits of four values from a column that is a multiple of 4, with zeros for those beyond the tile's edges.
fn four_at(tile: Window, row: u32, col: u32) -> vec4u {
    if row >= tile.rows || col >= tile.cols {
        return vec4u(0u);
    }
    let loaded = block[tile.start + row * tile.pitch + col / values_per_load(TYPE_A)];
    return select(vec4u(0u), widen_four(TYPE_A, loaded, col / 4u % 2u), col + vec4u(0u, 1u, 2u, 3u) < vec4u(tile.cols));
}

// A thread's share of the first pass.
struct Survey {
    extremes: vec4u, // a record's positive, negative and nearness
    counts: vec4u,   // of finite values but zeros, of NaN, and of Inf
}

fn survey(tile: Window, thread: u32) -> Survey {
    var own: Survey;
    for (var i = 0u; i < 2u * SIDE / BANDS; i++) {
        let bits = four_at(tile, i / 2u * BANDS + thread / STRIPS, thread % STRIPS * 8u + i % 2u * 4u);
        let magnitudes = bits & vec4u(MAGNITUDE);
        let finite = finite_or_zero(magnitudes);
        let negative = select(vec4u(0u), finite, bits >= vec4u(SIGN));
        let extremes = vec4u(greatest_of(finite - negative), greatest_of(negative), greatest_of(vec4u(0u) - 2u * finite), 0u);
        own.extremes = max(own.extremes, extremes);
        own.counts.x += count_of(finite != vec4u(0u));
        own.counts.y += count_of(magnitudes > vec4u(INFINITY));
        own.counts.z += count_of(magnitudes == vec4u(INFINITY));
    }
    return own;
}

// A thread's share of the second pass.
struct Tally {
    sums: vec4f,
    octaves: vec4u, // a byte for each
    left_squares: vec4f,
    right_squares: vec4f,
}

fn sums_of(values: vec4f) -> vec4f {
    let squares = values * values;
    return vec4f(sum_of(values), sum_of(abs(values)), sum_of(squares), sum_of(squares * squares));
}

// A one in the byte of an octave, if it is among the 16.
fn octave_mark(depth: u32) -> vec4u {
    return select(vec4u(0u), vec4u(1u << (depth % 4u * 8u)), vec4u(depth / 4u) == vec4u(0u, 1u, 2u, 3u));
}

fn octaves_of(values: vec4f) -> vec4u {
    let depths = TOP_FIELD - ((bitcast<vec4u>(values) & vec4u(INFINITY)) >> vec4u(23u));
    return octave_mark(depths.x) + octave_mark(depths.y) + octave_mark(depths.z) + octave_mark(depths.w);
}

// It leaves the rows' squares in line_parts.
fn tally(tile: Window, thread: u32, top: u32) -> Tally {
    var own: Tally;
    let strip = thread % STRIPS;
    for (var row = thread / STRIPS; row < SIDE; row += BANDS) {
        let left = scaled(finite_or_zero(four_at(tile, row, strip * 8u)), top);
        let right = scaled(finite_or_zero(four_at(tile, row, strip * 8u + 4u)), top);
        let sums = sums_of(left) + sums_of(right);
        own.sums += sums;
        own.octaves += octaves_of(left) + octaves_of(right);
        own.left_squares += left * left;
        own.right_squares += right * right;
        line_parts[strip][row] = sums.z;
    }
    return own;
}

fn sum_parts(line: u32) -> f32 {
    var sum = 0.0;
    for (var part = 0u; part < 16u; part++) {
        sum += line_parts[part][line];
    }
    return sum;
}

// Finite values of a line, and zeros: four of a row at each step, or one of a column.
fn line_step(tile: Window, is_row: bool, line: u32, step: u32) -> vec4u {
    let bits = four_at(tile, select(step, line, is_row), select(line & ~3u, 4u * step, is_row));
    return finite_or_zero(select(vec4u(0u), bits, vec4<bool>(is_row) | (vec4u(line % 4u) == vec4u(0u, 1u, 2u, 3u))));
}

// Sums a row or a column at a scale of its own, for a tile whose least squares vanish at the common one.
fn squares_alone(tile: Window, is_row: bool, line: u32) -> u32 {
    let steps = select(tile.rows, (tile.cols + 3u) / 4u, is_row);
    var greatest = 0u;
    for (var step = 0u; step < steps; step++) {
        greatest = max(greatest, greatest_of(line_step(tile, is_row, line, step) & vec4u(MAGNITUDE)));
    }
    let top = height_of(greatest);
    // One running sum of 128 terms could use up most of the tolerance, so four take turns.
    var squares = vec4f(0.0);
    for (var step = 0u; step < steps; step++) {
        let values = scaled(line_step(tile, is_row, line, step), top);
        squares = vec4f(squares.yzw, squares.x + sum_of(values * values));
    }
    return unscaled_squares(sum_of(squares), top);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_index(id);
    let place = vec2u(group % params.across, group / params.across);
    let corner = place * SIDE;
    let window = params.window;
    let start = window.start + corner.y * window.pitch + corner.x / values_per_load(TYPE_A);
    let tile = Window(start, window.pitch, min(window.rows - corner.y, SIDE), min(window.cols - corner.x, SIDE));

    let surveyed = survey(tile, thread);
    let extremes = group_max(thread, surveyed.extremes);
    let counts = group_count(thread, surveyed.counts);
    let top = height_of(max(extremes.x, extremes.y));
    let bottom = height_of((0u - extremes.z) / 2u);

    let own = tally(tile, thread, top);
    let sums = group_sum(thread, own.sums);
    let is_row = thread < SIDE;
    let line = thread % SIDE;
    var line_sum = 0.0;
    if is_row {
        line_sum = sum_parts(line);
    }
    // A tile's counts need 16 bits. These reductions are also the barriers around the second use of line_parts.
    let even = group_count(thread, own.octaves & vec4u(0x00ff00ffu));
    for (var i = 0u; i < 4u; i++) {
        line_parts[thread / STRIPS][thread % STRIPS * 8u + i] = own.left_squares[i];
        line_parts[thread / STRIPS][thread % STRIPS * 8u + 4u + i] = own.right_squares[i];
    }
    let odd = group_count(thread, (own.octaves >> vec4u(8u)) & vec4u(0x00ff00ffu));
    if !is_row {
        line_sum = sum_parts(line);
    }

    if thread == 0u {
        var record = Record(top, extremes.x, extremes.y, extremes.z, array(sums.x, sums.y, sums.z, sums.w),
            array(counts.x, counts.y, counts.z), array<u32, 16>());
        for (var depth = 0u; depth < 16u; depth++) {
            let pair = select(even, odd, depth % 2u == 1u)[depth / 4u];
            record.octaves[depth] = (pair >> (depth / 2u % 2u * 16u)) & 0xffffu;
        }
        records[group] = record;
    }

    if select(params.wants_cols, params.wants_rows, is_row) == 0u || line >= select(tile.cols, tile.rows, is_row) {
        return;
    }
    var squares = unscaled_squares(line_sum, top);
    if top - bottom > DEEPEST {
        squares = squares_alone(tile, is_row, line);
    }
    if is_row {
        row_squares[place.x * window.rows + corner.y + line] = squares;
    } else {
        col_squares[place.y * window.cols + corner.x + line] = squares;
    }
}
