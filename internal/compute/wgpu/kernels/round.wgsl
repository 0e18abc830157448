// Each thread quantises a run and restores it, as package quantise does, and each group writes what that lost.

// include runs.wgsl
// include exact.wgsl

// quantise.Rule
const BY_RANGE = 1u;
const BY_EXPONENT = 2u;
const AS_Q8 = 3u;

// quantise.Levels
const SIGNS = 1u;
const FLOATS = 2u;
const NF4 = 3u;

// Where a run's grid comes from.
const FROM_THE_RUN = 0u;
const ONE_FOR_EACH_GROUP = 1u;

struct Params {
    runs: Runs,
    rule: u32,
    levels: u32,
    lowest: f32,
    highest: f32,
    spacing: f32,
    smallest_normal: f32,
    largest: f32,
    grids: u32,
    shift: i32,
    zero: u32,
}

struct Table {
    levels: array<f32, 16>,
    borders: array<f32, 15>,
}

// The bits of three float32.
struct GivenGrid {
    step: u32,
    offset: u32,
    threshold: u32,
}

// Shifted. Only Q8 has an inverse.
struct Grid {
    step: f32,
    offset: f32,
    threshold: f32,
    inverse: f32,
}

// The largest magnitude's bits, and the sum of squares in units of its last place, which suits any scale.
struct Squares {
    largest: u32,
    sum: f32,
}

struct Loss {
    finite: u32,
    zeros: u32,
    clipped: u32,
    unsure: u32,
    weights: Squares,
    errors: Squares,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> block: array<vec4u>;
@group(0) @binding(2) var<storage, read> grids: array<GivenGrid>;
@group(0) @binding(3) var<storage, read> table: Table;
@group(0) @binding(4) var<storage, read_write> losses: array<Loss>;

fn octave_of(magnitude: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(magnitude) & INFINITY);
}

// Rounds a magnitude to the precision of the code's format, as if its range had no end.
fn nearest_float(magnitude: f32, smallest_normal: f32) -> f32 {
    let unit = max(octave_of(magnitude), smallest_normal) * params.spacing;
    let inverse = bitcast<f32>(2u * bitcast<u32>(1.0f) - bitcast<u32>(unit));
    return round(magnitude * inverse) * unit;
}

fn fit(low: f32, high: f32) -> Grid {
    if params.rule == BY_RANGE {
        return Grid(divide_range(low, high, params.highest), low, 0.0, 0.0);
    }
    let largest = max(abs(low), abs(high));
    if params.rule == BY_EXPONENT {
        return Grid(max(octave_of(largest) * 0.25, power_of_two(params.shift - 127)), 0.0, 0.0, 0.0);
    }
    let step = as_stored(divide_sum(largest, 0.0, params.highest));
    if params.rule != AS_Q8 || step == 0.0 {
        return Grid(step, 0.0, 0.0, 0.0);
    }
    let stored = nearest_float(step, params.smallest_normal * power_of_two(params.shift));
    unsure = unsure || stored > params.largest * power_of_two(params.shift);
    return Grid(stored, 0.0, 0.0, divide(1.0, step));
}

fn grid_of(run: Run) -> Grid {
    if run.first == run.end {
        return Grid();
    }
    if params.grids == FROM_THE_RUN {
        let extremes = extremes_of(run);
        return fit(shifted(extremes.x), shifted(extremes.y));
    }
    let given = grids[select(0u, run.number / params.runs.per_group, params.grids == ONE_FOR_EACH_GROUP)];
    return Grid(shifted(given.step), shifted(given.offset), shifted(given.threshold), 0.0);
}

struct Level {
    steps: f32,
    clipped: bool,
}

// The value lies this far from the grid's offset, and the step is not 0.
fn level_of(value: f32, grid: Grid) -> Level {
    let bits = bitcast<u32>(value);
    if params.rule == AS_Q8 {
        let scaled = settled(abs(value) * grid.inverse);
        return Level(with_sign_of(bits, floor(scaled) + f32(scaled - floor(scaled) >= 0.5)), false);
    }
    if params.levels == SIGNS {
        return Level(with_sign_of(bits, f32(abs(value) > grid.threshold)), abs(value) > times(1.5, grid.step));
    }
    let scaled = divide(value, grid.step);
    if params.levels == FLOATS {
        let wanted = nearest_float(abs(scaled), params.smallest_normal);
        return Level(with_sign_of(bits, min(wanted, params.largest)), wanted > params.largest);
    }
    if params.levels == NF4 {
        var level = 0u;
        for (var stride = 8u; stride > 0u; stride /= 2u) {
            level += select(0u, stride, scaled > table.borders[level + stride - 1u]);
        }
        return Level(table.levels[level], false);
    }
    let wanted = round(scaled);
    return Level(clamp(wanted, params.lowest, params.highest), wanted < params.lowest || wanted > params.highest);
}

// The sum in the units of a magnitude that is at least the largest.
fn sum_under(squares: Squares, largest: u32) -> f32 {
    return squares.sum * power_of_two(2 * (exponent_of(squares.largest) - exponent_of(largest)));
}

fn add_square(squares: Squares, magnitude: u32) -> Squares {
    let largest = max(squares.largest, magnitude);
    let term = f32(mantissa_of(magnitude)) * power_of_two(exponent_of(magnitude) - exponent_of(largest));
    return Squares(largest, sum_under(squares, largest) + term * term);
}

fn loss_of(run: Run) -> Loss {
    let grid = grid_of(run);
    var loss = Loss();
    for (var place = run.first; place < run.end; place++) {
        let bits = bits_at(run.line, place);
        let value = shifted(finite_or_zero(bits));
        var level = Level();
        if grid.step != 0.0 {
            level = level_of(within_range(value - grid.offset), grid);
        }
        loss.clipped += u32(level.clipped);
        if (bits & MAGNITUDE) < INFINITY {
            let restored = within_range(within_range(times(level.steps, grid.step)) + grid.offset);
            loss.finite++;
            loss.zeros += u32(restored == 0.0);
            loss.weights = add_square(loss.weights, bits & MAGNITUDE);
            loss.errors = add_square(loss.errors, unshifted(abs(within_range(restored - value))));
        }
    }
    return loss;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    unsure = false;
    let loss = loss_of(run_of(group_index(id) * THREADS + thread));
    let counts = group_count(thread, vec4u(loss.finite, loss.zeros, loss.clipped, u32(unsure)));
    let largest = group_max(thread, vec4u(loss.weights.largest, loss.errors.largest, 0u, 0u));
    let sums = group_sum(thread, vec4f(sum_under(loss.weights, largest.x), sum_under(loss.errors, largest.y), 0.0, 0.0));
    if thread == 0u {
        losses[group_index(id)] =
            Loss(counts.x, counts.y, counts.z, counts.w, Squares(largest.x, sums.x), Squares(largest.y, sums.y));
    }
}
