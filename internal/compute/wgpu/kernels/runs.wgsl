// How round and round_survey share out a window. Each declares params.runs and block.

// The most values that one thread takes.
const LONGEST_RUN = 128u;

// The window's lines are its rows, or its columns if down is 1. A line is cut into groups, and a group into runs.
struct Runs {
    window: Window,
    down: u32,
    group: u32,
    per_group: u32,
    per_line: u32,
}

// The values from first to end of a line. Runs are numbered line by line, and those past a line's end are empty.
struct Run {
    number: u32,
    line: u32,
    first: u32,
    end: u32,
}

// Neighbouring threads take runs that are neighbours in memory.
fn run_of(thread: u32) -> Run {
    let runs = params.runs;
    let down = runs.down == 1u;
    let lines = select(runs.window.rows, runs.window.cols, down);
    let line = select(thread / runs.per_line, thread % lines, down);
    let place = select(thread % runs.per_line, thread / lines, down);
    if thread >= lines * runs.per_line {
        return Run();
    }
    let group_start = place / runs.per_group * runs.group;
    let group_end = min(group_start + runs.group, select(runs.window.cols, runs.window.rows, down));
    let first = min(group_start + place % runs.per_group * LONGEST_RUN, group_end);
    return Run(line * runs.per_line + place, line, first, min(first + LONGEST_RUN, group_end));
}

fn bits_at(line: u32, place: u32) -> u32 {
    let window = params.runs.window;
    let at = select(vec2u(line, place), vec2u(place, line), params.runs.down == 1u);
    let per_load = values_per_load(TYPE_A);
    return widen_at(TYPE_A, block[window.start + at.x * window.pitch + at.y / per_load], at.y % per_load);
}

// NaN and infinities count as 0 in choosing a grid.
fn finite_or_zero(bits: u32) -> u32 {
    return select(0u, bits, (bits & MAGNITUDE) < INFINITY);
}

// A finite magnitude is mantissa_of × 2^(exponent_of − 150), even if it is subnormal.

fn exponent_of(magnitude: u32) -> i32 {
    return i32(max(magnitude >> 23u, 1u));
}

fn mantissa_of(magnitude: u32) -> u32 {
    return magnitude - (u32(exponent_of(magnitude) - 1) << 23u);
}

// The bits of a run's smallest and largest values.
fn extremes_of(run: Run) -> vec2u {
    var lowest = 0xffffffffu;
    var highest = 0u;
    for (var place = run.first; place < run.end; place++) {
        let bits = finite_or_zero(bits_at(run.line, place));
        let rank = select(bits | SIGN, ~bits, bits >= SIGN);
        lowest = min(lowest, rank);
        highest = max(highest, rank);
    }
    let ranks = vec2u(lowest, highest);
    return select(~ranks, ranks & vec2u(MAGNITUDE), ranks >= vec2u(SIGN));
}
