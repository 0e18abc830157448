// Gives the figures of a window's rectangles of 2^row_level × 2^col_level values.
//
// A thread walks down eight neighbouring columns of one row of rectangles, so a group's loads lie side by side at every
// level. Then columns are merged into rectangles: first a thread's own, and then those of neighbouring threads.

// include shift.wgsl

struct Params {
    window: Window,
    row_level: u32,
    col_level: u32,
    threads_across: u32, // for each row of rectangles, in whole rectangles
    across: u32,         // rectangles
    count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> block: array<vec4u>;
// The five arrays of a compute.Level, one after another.
@group(0) @binding(2) var<storage, read_write> level: array<u32>;

const ZEROS = vec4u(0u);

// Describes the finite values of four boxes, and counts the rest.
struct Figures {
    sum: vec4f,
    squares: vec4f,
    above: vec4u, // the bits of the greatest magnitudes on each side of zero
    below: vec4u,
    finite: vec4u,
    non_finite: vec4u,
}

fn tops_of(figures: Figures) -> vec4u { return max(figures.above, figures.below); }

// Figures are fitted if their sums are of values shifted by these.
fn shifts_of(figures: Figures) -> vec4i { return fitting_shifts(tops_of(figures)); }

// Takes and gives fitted figures.
fn merged(x: Figures, y: Figures) -> Figures {
    let shifts = min(shifts_of(x), shifts_of(y));
    let of_x = two_to_each(shifts - shifts_of(x));
    let of_y = two_to_each(shifts - shifts_of(y));
    return Figures(
        x.sum * of_x + y.sum * of_y, x.squares * of_x * of_x + y.squares * of_y * of_y,
        max(x.above, y.above), max(x.below, y.below), x.finite + y.finite, x.non_finite + y.non_finite,
    );
}

// Each box changes places with the one beside it.
fn swap_neighbours(f: Figures) -> Figures {
    return Figures(f.sum.yxwz, f.squares.yxwz, f.above.yxwz, f.below.yxwz, f.finite.yxwz, f.non_finite.yxwz);
}

fn swap_halves(f: Figures) -> Figures {
    return Figures(f.sum.zwxy, f.squares.zwxy, f.above.zwxy, f.below.zwxy, f.finite.zwxy, f.non_finite.zwxy);
}

// Columns.

// The bits of four values from a column that is a multiple of 4.
fn four_at(row: u32, col: u32) -> vec4u {
    let loaded = block[params.window.start + row * params.window.pitch + col / values_per_load(TYPE_A)];
    return widen_four(TYPE_A, loaded, col / 4u % 2u);
}

fn are_finite(bits: vec4u) -> vec4<bool> { return (bits & vec4u(MAGNITUDE)) < vec4u(INFINITY); }
fn are_inside(col: u32) -> vec4<bool> { return col + vec4u(0u, 1u, 2u, 3u) < vec4u(params.window.cols); }

fn add_row(f: Figures, row: u32, col: u32) -> Figures {
    let loaded = four_at(row, col);
    let kept = are_inside(col) & are_finite(loaded);
    let bits = select(ZEROS, loaded, kept);
    let values = bitcast<vec4f>(bits);
    let negative = bits >= vec4u(SIGN);
    return Figures(
        f.sum + values, f.squares + values * values,
        max(f.above, select(bits, ZEROS, negative)), max(f.below, select(ZEROS, bits ^ vec4u(SIGN), negative)),
        f.finite + vec4u(kept), f.non_finite + vec4u(are_inside(col) & !kept),
    );
}

// Adds four columns up again if the values of one were too large or too small for float32 to square.
fn fitted(columns: Figures, top: u32, bottom: u32, col: u32) -> Figures {
    var figures = columns;
    let tops = tops_of(figures);
    let shifts = shifts_of(figures);
    let moderate = (tops >= vec4u((127u - 40u) << 23u)) & (tops <= vec4u((127u + 40u) << 23u));
    if all(moderate | (tops == ZEROS)) {
        let shifts_taken = select(vec4i(0), shifts, moderate);
        figures.sum *= two_to_each(shifts_taken);
        figures.squares *= two_to_each(2 * shifts_taken);
        return figures;
    }
    figures.sum = vec4f(0.0);
    figures.squares = vec4f(0.0);
    for (var row = top; row < bottom; row++) {
        let bits = four_at(row, col);
        let values = shift_four(select(ZEROS, bits, are_inside(col) & are_finite(bits)), shifts);
        figures.sum += values;
        figures.squares += values * values;
    }
    return figures;
}

// Rectangles.

// Merges those of four fitted columns that share a rectangle. Each then holds the result.
fn merged_within(columns: Figures) -> Figures {
    var figures = columns;
    if params.col_level >= 1u {
        figures = merged(figures, swap_neighbours(figures));
    }
    if params.col_level >= 2u {
        figures = merged(figures, swap_halves(figures));
    }
    return figures;
}

// Each thread's first box.
var<workgroup> offered: array<array<u32, 6>, THREADS>;

fn offer(thread: u32, f: Figures) {
    offered[thread] = array(bitcast<u32>(f.sum.x), bitcast<u32>(f.squares.x), f.above.x, f.below.x, f.finite.x, f.non_finite.x);
}

fn offer_of(thread: u32) -> Figures {
    let words = offered[thread];
    return Figures(
        vec4f(bitcast<f32>(words[0])), vec4f(bitcast<f32>(words[1])),
        vec4u(words[2]), vec4u(words[3]), vec4u(words[4]), vec4u(words[5]),
    );
}

// The bits of fitted figures, which may be subnormals'. Rounding must not carry them past the tops.
fn unshifted(values: vec4f, figures: Figures) -> vec4u {
    let shifts = shifts_of(figures);
    let magnitudes = bitcast<vec4u>(values) & vec4u(MAGNITUDE);
    let is_normal = vec4i(magnitudes >> vec4u(23u)) > max(shifts, vec4i(0));
    let normal = magnitudes - (bitcast<vec4u>(shifts) << vec4u(23u));
    let subnormal = vec4u(round(shift_four(select(magnitudes, ZEROS, is_normal), 149 - shifts)));
    return min(select(subnormal, normal, is_normal), tops_of(figures)) | (bitcast<vec4u>(values) & vec4u(SIGN));
}

// Writes the rectangles that begin in four columns.
fn store(figures: Figures, top: u32, col: u32) {
    let width = 1u << params.col_level;
    if col % width != 0u {
        return;
    }
    let finite = vec4f(max(figures.finite, vec4u(1u)));
    let means = unshifted(figures.sum / finite, figures);
    let roots = unshifted(sqrt(figures.squares / finite), figures);
    var least = select(figures.below | vec4u(SIGN), ZEROS, figures.below == ZEROS);
    var greatest = figures.above;
    if params.row_level + params.col_level == 0u && any(figures.non_finite > ZEROS) {
        let bits = four_at(top, col);
        least = select(bits, least, are_finite(bits));
        greatest = select(bits, greatest, are_finite(bits));
    }
    for (var i = 0u; i < 4u && col + i < params.window.cols; i += width) {
        let at = (top >> params.row_level) * params.across + ((col + i) >> params.col_level);
        level[at] = means[i];
        level[at + params.count] = roots[i];
        level[at + 2u * params.count] = least[i];
        level[at + 3u * params.count] = greatest[i];
        level[at + 4u * params.count] = figures.non_finite[i];
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(id) * THREADS + thread;
    let top = (index / params.threads_across) << params.row_level;
    let left = index % params.threads_across * 8u;
    let inside = top < params.window.rows && left < params.window.cols;
    let bottom = select(0u, min(top + (1u << params.row_level), params.window.rows), inside);

    var first = Figures();
    var second = Figures();
    for (var row = top; row < bottom; row++) {
        first = add_row(first, row, left);
        second = add_row(second, row, left + 4u);
    }
    first = merged_within(fitted(first, top, bottom, left));
    second = merged_within(fitted(second, top, bottom, left + 4u));

    if params.col_level >= 3u {
        first = merged(first, second);
        offer(thread, first);
        workgroupBarrier();
        let sharers = 1u << (params.col_level - 3u);
        for (var other = thread + 1u; thread % sharers == 0u && other < thread + sharers; other++) {
            first = merged(first, offer_of(other));
        }
    }
    if inside {
        store(first, top, left);
        store(second, top, left + 4u);
    }
}
