// Each thread measures a run, so that the host can choose the grids that round cannot. It uses only integers.

// include runs.wgsl

const EXTREMES = 0u;
const SUM_OF_ALL = 1u;
const SUM_ABOVE_THRESHOLD = 2u;

struct Params {
    runs: Runs,
    wanted: u32,
}

// The bits of three float32.
struct Grid {
    step: u32,
    offset: u32,
    threshold: u32,
}

struct Survey {
    low: u32,
    high: u32,
    // The magnitudes that were added: how many, the least but 0, and their sum in 2^-32 of the largest one's last place.
    count: u32,
    least: u32,
    sum_low: u32,
    sum_high: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> block: array<vec4u>;
@group(0) @binding(2) var<storage, read> grids: array<Grid>;
@group(0) @binding(3) var<storage, read_write> surveys: array<Survey>;

// mantissa × 2^(32 − drop), rounded down, as a low and a high word.
fn aligned(mantissa: u32, drop: u32) -> vec2u {
    if drop >= 32u {
        return vec2u(mantissa >> min(drop - 32u, 31u), 0u);
    }
    return vec2u((mantissa << 1u) << (31u - drop), mantissa >> drop);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let run = run_of(group_index(id) * THREADS + thread);
    if run.first == run.end {
        return;
    }
    let extremes = extremes_of(run);
    var survey = Survey(extremes.x, extremes.y, 0u, INFINITY, 0u, 0u);
    if params.wanted != EXTREMES {
        var smallest = 0u;
        if params.wanted == SUM_ABOVE_THRESHOLD {
            smallest = grids[run.number / params.runs.per_group].threshold + 1u;
        }
        let top = exponent_of(max(extremes.x & MAGNITUDE, extremes.y & MAGNITUDE));
        for (var place = run.first; place < run.end; place++) {
            let magnitude = finite_or_zero(bits_at(run.line, place)) & MAGNITUDE;
            if magnitude >= smallest {
                let term = aligned(mantissa_of(magnitude), u32(top - exponent_of(magnitude)));
                survey.sum_low += term.x;
                survey.sum_high += term.y + u32(survey.sum_low < term.x);
                survey.count++;
                survey.least = min(survey.least, select(magnitude, INFINITY, magnitude == 0u));
            }
        }
    }
    surveys[run.number] = survey;
}
