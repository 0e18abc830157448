// Each group multiplies one slice of the inner dimension for one tile of the product, and each thread keeps 4 × 4 cells
// of it. The factors' types are parameters, since they matter only in loading, so there is one variant to compile.

const TILE = 64u;
const SLICE = 1024u;
// How much of the inner dimension is in the group's memory at a time.
const DEPTH = 16u;
// The padding spreads a transposing write over the memory's banks.
const PITCH = TILE + 4u;

// A factor's outer dimension is the left one's rows, or the right one's columns.
struct Factor {
    window: Window,
    dtype: u32,
    // 1 if the inner dimension runs along the window's rows.
    inner_along: u32,
    // The first tile of the launch, and how many there are, in the outer dimension.
    first_tile: u32,
    tiles: u32,
}

struct Params {
    left: Factor,
    right: Factor,
    inner: u32,
    first_slice: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> left: array<vec4u>;
@group(0) @binding(2) var<storage, read> right: array<vec4u>;
// A tile for each group, row by row.
@group(0) @binding(3) var<storage, read_write> partials: array<vec4f>;
// For each tile of each slice, the left and the right factor's Span.
@group(0) @binding(4) var<storage, read_write> spans: array<vec4u>;

// The left factor's part and then the right one's, each by inner and then by outer place.
var<workgroup> staged: array<f32, 2u * DEPTH * PITCH>;

// The bits of the least magnitude but 0, complemented, and of the largest finite one.
alias Span = vec2u;

// Four neighbours in a row of a window, which one thread stages.
struct Four {
    row: u32,
    col: u32,
    place: u32,
    stride: u32,
}

fn four_of(factor: Factor, thread: u32, outer: u32, inner: u32) -> Four {
    if factor.inner_along == 1u {
        let at = vec2u(thread / (DEPTH / 4u), thread % (DEPTH / 4u) * 4u);
        return Four(outer + at.x, inner + at.y, at.y * PITCH + at.x, PITCH);
    }
    let at = vec2u(thread / (TILE / 4u), thread % (TILE / 4u) * 4u);
    return Four(inner + at.x, outer + at.y, at.x * PITCH + at.y, 1u);
}

// Beyond the window, it is a load from within it.
fn load_index(factor: Factor, four: Four) -> u32 {
    let window = factor.window;
    let col = min(four.col, window.cols - 1u);
    return window.start + min(four.row, window.rows - 1u) * window.pitch + col / values_per_load(factor.dtype);
}

// Stages zeros for what lies beyond the window.
fn stage(factor: Factor, four: Four, loaded: vec4u, part: u32) -> Span {
    let cols = select(0u, factor.window.cols, four.row < factor.window.rows);
    let inside = four.col + vec4u(0u, 1u, 2u, 3u) < vec4u(cols);
    let bits = select(vec4u(), widen_four(factor.dtype, loaded, four.col / 4u % 2u), inside);
    var span = Span();
    for (var i = 0u; i < 4u; i++) {
        staged[part + four.place + i * four.stride] = bitcast<f32>(bits[i]);
        let magnitude = bits[i] & MAGNITUDE;
        span = max(span, select(Span(), Span(~magnitude, magnitude), magnitude != 0u && magnitude < INFINITY));
    }
    return span;
}

fn staged_four(place: u32) -> vec4f {
    return vec4f(staged[place], staged[place + 1u], staged[place + 2u], staged[place + 3u]);
}

// A matrix's columns are the rows of the thread's cells. Summing each DEPTH apart keeps the rounding errors small.
fn multiply_staged(row: u32, col: u32) -> mat4x4f {
    var cells = mat4x4f();
    for (var inner = 0u; inner < DEPTH; inner++) {
        let a = staged_four(inner * PITCH + row);
        let b = staged_four((DEPTH + inner) * PITCH + col);
        cells = mat4x4f(fma(a.xxxx, b, cells[0]), fma(a.yyyy, b, cells[1]), fma(a.zzzz, b, cells[2]), fma(a.wwww, b, cells[3]));
    }
    return cells;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_index(id);
    let tiles = params.left.tiles * params.right.tiles;
    let top = (params.left.first_tile + group % tiles / params.right.tiles) * TILE;
    let side = (params.right.first_tile + group % params.right.tiles) * TILE;
    let first = (params.first_slice + group / tiles) * SLICE;
    let row = thread / (TILE / 4u) * 4u;
    let col = thread % (TILE / 4u) * 4u;

    var cells = mat4x4f();
    var both = vec4u();
    for (var inner = first; inner < min(first + SLICE, params.inner); inner += DEPTH) {
        let of_left = four_of(params.left, thread, top, inner);
        let of_right = four_of(params.right, thread, side, inner);
        let left_span = stage(params.left, of_left, left[load_index(params.left, of_left)], 0u);
        let right_span = stage(params.right, of_right, right[load_index(params.right, of_right)], DEPTH * PITCH);
        both = max(both, vec4u(left_span, right_span));
        workgroupBarrier();
        cells += multiply_staged(row, col);
        workgroupBarrier();
    }
    for (var i = 0u; i < 4u; i++) {
        partials[((group * TILE + row + i) * TILE + col) / 4u] = cells[i];
    }
    both = group_max(thread, both);
    if thread == 0u {
        spans[params.first_slice * tiles + group] = both;
    }
}
