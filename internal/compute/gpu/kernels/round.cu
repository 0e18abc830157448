// Each thread quantises a run and restores it, as package quantise does, and each group writes what that lost.
// Arithmetic here is IEEE's, subnormals included, so it needs none of its twin's shifting and correcting.

#include "runs.cuh"

// These are quantise.Rule and quantise.Levels.
enum Rule : u32 { BY_LARGEST, BY_RANGE, BY_EXPONENT, AS_Q8 };
enum Levels : u32 { WHOLE, SIGNS, FLOATS, NF4 };

// Where a run's grid comes from.
enum Grids : u32 { FROM_THE_RUN, ONE_FOR_EACH_GROUP, ONE_FOR_ALL };

struct Params {
  Runs runs;
  Rule rule;
  Levels levels;
  float lowest, highest, spacing, smallest_normal, largest;
  Grids grids;
};

struct Table {
  float levels[16], borders[15];
};

// Only Q8 has an inverse.
struct Fitted {
  Grid grid;
  float inverse;
};

struct Level {
  float steps;
  bool clipped;
};

// The largest magnitude's bits, and the sum of squares in units of its last place, which suits any scale.
struct Squares {
  u32 largest;
  float sum;
};

struct Loss {
  u32 finite, zeros, clipped, unsure;
  Squares weights, errors;
};

DEVICE float power_of_two(i32 exponent) { return float_of(u32(clamp(exponent, -126, 127) + 127) << 23); }
DEVICE float octave_of(float magnitude) { return float_of(bits_of(magnitude) & INFINITY); }
DEVICE float with_sign_of(float value, float magnitude) { return float_of(bits_of(magnitude) | (bits_of(value) & SIGN)); }

// nearest_float rounds a magnitude to the precision of the code's format, as if its range had no end.
DEVICE float nearest_float(Params p, float magnitude) {
  float shift = max(octave_of(magnitude), p.smallest_normal) * (p.spacing * 0x1p23f);
  return magnitude + shift - shift;
}

DEVICE Fitted fit(Params p, Extremes of) {
  if (p.rule == BY_RANGE) return {{float((double(of.high) - double(of.low)) / double(p.highest)), of.low}};
  float largest = max(abs(of.low), abs(of.high));
  if (p.rule == BY_EXPONENT) return {{max(octave_of(largest) * 0.25f, 0x1p-127f)}};
  float step = divide(largest, p.highest);
  if (p.rule != AS_Q8) return {{step}};
  float stored = nearest_float(p, min(step, 2 * p.largest));
  return {{stored > p.largest ? float_of(INFINITY) : stored}, divide(1, step)};
}

// level_of takes a value's distance from the grid's offset. The step is not 0.
DEVICE Level level_of(Params p, const Table* table, float value, Fitted to) {
  if (p.rule == AS_Q8) {
    float scaled = abs(value) * to.inverse;
    return {with_sign_of(value, floor(scaled) + (scaled - floor(scaled) >= 0.5f))};
  }
  if (p.levels == SIGNS) return {with_sign_of(value, abs(value) > to.grid.threshold), abs(value) > 1.5f * to.grid.step};
  float scaled = divide(value, to.grid.step);
  if (p.levels == FLOATS) {
    float wanted = nearest_float(p, abs(scaled));
    return {with_sign_of(value, min(wanted, p.largest)), wanted > p.largest};
  }
  if (p.levels == NF4) {
    u32 level = 0;
#pragma unroll
    for (u32 stride = 8; stride > 0; stride /= 2) level += scaled > table->borders[level + stride - 1] ? stride : 0;
    return {table->levels[level]};
  }
  float wanted = round_even(scaled);
  return {clamp(wanted, p.lowest, p.highest), wanted < p.lowest || wanted > p.highest};
}

// sum_under is the sum in the units of a magnitude that is at least the largest.
DEVICE float sum_under(Squares squares, u32 largest) {
  return squares.sum * power_of_two(2 * (exponent_of(squares.largest) - exponent_of(largest)));
}

DEVICE Squares merge(Squares a, Squares b) {
  u32 largest = max(a.largest, b.largest);
  return {largest, sum_under(a, largest) + sum_under(b, largest)};
}

DEVICE Squares square_of(float value) {
  float mantissa = mantissa_of(magnitude_of(value));
  return {magnitude_of(value), mantissa * mantissa};
}

struct MergeLosses {
  DEVICE Loss operator()(Loss a, Loss b) const {
    return {a.finite + b.finite, a.zeros + b.zeros,           a.clipped + b.clipped,
            a.unsure | b.unsure, merge(a.weights, b.weights), merge(a.errors, b.errors)};
  }
};

template <Type A>
DEVICE void round_run(Params p, const Load* block, const Grid* grids, const Table* table, Loss* losses) {
  Run run = own_run(p.runs);
  Loss loss = {};
  if (run.first < run.end) {
    Fitted to = p.grids == FROM_THE_RUN ? fit(p, extremes_of<A>(block, p.runs, run))
                                        : Fitted{grids[p.grids == ONE_FOR_ALL ? 0 : run.number / p.runs.per_group]};
    each_value<A>(block, p.runs, run, [&](float value, bool is_finite) {
      Level level = to.grid.step == 0 ? Level{} : level_of(p, table, value - to.grid.offset, to);
      loss.clipped += level.clipped;
      if (!is_finite) return;
      float restored = level.steps * to.grid.step + to.grid.offset;
      float error = restored - value;
      bool overflowed = magnitude_of(error) >= INFINITY;
      loss = MergeLosses{}(loss, {1, restored == 0, 0, overflowed, square_of(value), square_of(error)});
    });
  }
  loss = reduce_group(loss, MergeLosses{});
  if (thread_index() == 0) losses[group_index()] = loss;
}

KERNEL_OF_TYPE(round, round_run)
