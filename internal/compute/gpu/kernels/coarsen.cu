// Gives the figures of a window's rectangles of 2^row_level × 2^col_level values.
//
// A thread walks down eight neighbouring columns of one row of rectangles, so a team's loads lie side by side at every
// level. Then columns are merged into rectangles: first a thread's own, and then those of neighbouring threads.

#include "prelude.cuh"
#include "shift.cuh"

struct Params {
  Window window;
  u32 row_level, col_level;
  u32 threads_across;  // for each row of rectangles, in whole rectangles
  u32 across, count;   // of rectangles
};

// Figures describe the finite values of a box, and count the rest.
struct Figures {
  float sum, squares;
  u32 above, below;  // the bits of the greatest magnitudes on each side of zero
  u32 finite, non_finite;

  DEVICE u32 top() const { return max(above, below); }
  // Figures are fitted if their sums are of values shifted by this.
  DEVICE i32 shift() const { return fitting_shift(top()); }

  DEVICE void shift_by(i32 shift) {
    float factor = two_to(shift);
    sum *= factor;
    squares = squares * factor * factor;
  }

  DEVICE void add_to_sums(float value) {
    sum += value;
    squares = fused(value, value, squares);
  }

  DEVICE void add(float value) {
    bool is_finite = (bits_of(value) & MAGNITUDE) < INFINITY;
    u32 bits = is_finite ? bits_of(value) : 0;
    finite += is_finite;
    above = max(i32(above), i32(bits));
    below = max(i32(below), i32(bits ^ SIGN));
    add_to_sums(float_of(bits));
  }
};

// merged takes and gives fitted figures.
DEVICE Figures merged(Figures x, Figures y) {
  i32 shift = min(x.shift(), y.shift());
  x.shift_by(shift - x.shift());
  y.shift_by(shift - y.shift());
  return {x.sum + y.sum,         x.squares + y.squares, max(x.above, y.above),
          max(x.below, y.below), x.finite + y.finite,   x.non_finite + y.non_finite};
}

// fit adds a column up again if its values were too large or too small for float32 to square.
template <Type T> DEVICE void fit(Figures& column, const Load* block, Window window, u32 top, u32 bottom, u32 col) {
  if (column.top() == 0 || is_within(column.top(), 40)) return column.shift_by(column.shift());
  column.sum = column.squares = 0;
#pragma unroll 1
  for (u32 row = top; row < bottom; row++) {
    u32 bits = bits_of(value_at<T>(block, window, row, col));
    if ((bits & MAGNITUDE) < INFINITY) column.add_to_sums(shifted(bits, column.shift()));
  }
}

// describe_columns gives fitted figures, which are empty for a column beyond the window.
template <Type T> DEVICE void describe_columns(const Load* block, Params p, u32 top, u32 left, Figures (&columns)[8]) {
  u32 bottom = min(top + (1u << p.row_level), p.window.rows);
#pragma unroll 4
  for (u32 row = top; row < bottom; row++) {
    float values[8];
    load_eight<T>(block, p.window, row, left, values);
#pragma unroll
    for (u32 i = 0; i < 8; i++) columns[i].add(values[i]);
  }
#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    columns[i].non_finite = bottom - top - columns[i].finite;
    if (left + i >= p.window.cols) columns[i] = {};
    fit<T>(columns[i], block, p.window, top, bottom, left + i);
  }
}

// unshifted gives the bits of a fitted figure, which may be a subnormal's. Rounding must not carry it past the top.
DEVICE u32 unshifted(float figure, const Figures& of) {
  u32 magnitude = bits_of(figure) & MAGNITUDE;
  bool is_normal = magnitude >= 1u << 23 && i32(magnitude >> 23) > of.shift();
  u32 bits = is_normal ? magnitude - (u32(of.shift()) << 23) : u32(round_even(shifted(magnitude, 149 - of.shift())));
  return min(bits, of.top()) | (bits_of(figure) & SIGN);
}

// store writes to the five arrays of a compute.Level, which lie one after another.
template <Type T> DEVICE void store(const Figures& figures, const Load* block, Params p, u32 top, u32 left, u32* level) {
  u32 least = figures.below == 0 ? 0 : figures.below | SIGN, greatest = figures.above;
  if (p.row_level + p.col_level == 0 && figures.non_finite > 0) {
    least = greatest = bits_of(value_at<T>(block, p.window, top, left));
  }
  float finite = max(figures.finite, 1u);
  u32 at = (top >> p.row_level) * p.across + (left >> p.col_level);
  level[at] = unshifted(divide(figures.sum, finite), figures);
  level[at + p.count] = unshifted(__builtin_sqrtf(divide(figures.squares, finite)), figures);
  level[at + 2 * p.count] = least;
  level[at + 3 * p.count] = greatest;
  level[at + 4 * p.count] = figures.non_finite;
}

template <Type T> DEVICE void coarsen_columns(Params p, const Load* block, u32* level) {
  u32 index = group_index() * THREADS + thread_index();
  u32 top = index / p.threads_across << p.row_level, left = index % p.threads_across * 8;
  u32 width = 1u << p.col_level;
  Figures columns[8] = {};
  if (top < p.window.rows && left < p.window.cols) describe_columns<T>(block, p, top, left, columns);

#pragma unroll
  for (u32 step = 1; step < 8; step *= 2) {
#pragma unroll
    for (u32 i = 0; i < 8; i += 2 * step) {
      if (step < width) columns[i] = merged(columns[i], columns[i + step]);
    }
  }
  for (u32 step = 1; step * 8 < width; step *= 2) columns[0] = merged(columns[0], shuffle_xor(columns[0], step));

#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    bool begins_rectangle = (left + i) % width == 0 && left + i < p.window.cols && top < p.window.rows;
    if (begins_rectangle) store<T>(columns[i], block, p, top, left + i, level);
  }
}

KERNEL_OF_TYPE(coarsen, coarsen_columns)
