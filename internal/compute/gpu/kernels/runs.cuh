// How round and round_survey share out a window.

#include "prelude.cuh"

// The most values that one thread takes.
constexpr u32 LONGEST_RUN = 128;

// The window's lines are its rows, or its columns if down is 1. A line is cut into groups, and a group into runs.
struct Runs {
  Window window;
  u32 down, group, per_group, per_line;
};

// The values from first to end of a line. Runs are numbered line by line, and those past a line's end are empty.
struct Run {
  u32 number, line, first, end;
};

struct Grid {
  float step, offset, threshold;
};

struct Extremes {
  float low, high;
};

// Neighbouring threads take runs that are neighbours in memory.
DEVICE Run own_run(Runs runs) {
  u32 thread = group_index() * THREADS + thread_index();
  u32 lines = runs.down ? runs.window.cols : runs.window.rows;
  if (thread >= lines * runs.per_line) return {};
  u32 line = runs.down ? thread % lines : thread / runs.per_line;
  u32 place = runs.down ? thread / lines : thread % runs.per_line;
  u32 group_start = place / runs.per_group * runs.group;
  u32 group_end = min(group_start + runs.group, runs.down ? runs.window.rows : runs.window.cols);
  u32 first = min(group_start + place % runs.per_group * LONGEST_RUN, group_end);
  return {line * runs.per_line + place, line, first, min(first + LONGEST_RUN, group_end)};
}

DEVICE u32 magnitude_of(float value) { return bits_of(value) & MAGNITUDE; }

// A finite magnitude is mantissa_of × 2^(exponent_of − 150), even if it is subnormal.
DEVICE i32 exponent_of(u32 magnitude) { return max(magnitude >> 23, 1u); }
DEVICE u32 mantissa_of(u32 magnitude) { return magnitude - (u32(exponent_of(magnitude) - 1) << 23); }

// each_value calls visit(value, is_finite) along a run. NaN and infinities come as 0.
template <Type A, class Visit> DEVICE void each_value(const Load* block, Runs runs, Run run, Visit visit) {
#pragma unroll 1
  for (u32 place = run.first; place < run.end; place++) {
    float value = value_at<A>(block, runs.window, runs.down ? place : run.line, runs.down ? run.line : place);
    bool is_finite = magnitude_of(value) < INFINITY;
    visit(is_finite ? value : 0.0f, is_finite);
  }
}

template <Type A> DEVICE Extremes extremes_of(const Load* block, Runs runs, Run run) {
  Extremes extremes = {float_of(INFINITY), -float_of(INFINITY)};
  each_value<A>(block, runs, run, [&](float value, bool) {
    extremes = {min(extremes.low, value), max(extremes.high, value)};
  });
  return extremes;
}
