// Each group multiplies one slice of the inner dimension for one tile of the product, and each thread keeps 4 × 4 cells
// of it. The factors' types are parameters, since they matter only in loading, so there is one variant to compile.

#include "prelude.cuh"

constexpr u32 TILE = 64, SLICE = 1024;
// How much of the inner dimension is in the group's memory at a time.
constexpr u32 DEPTH = 16;
// The padding spreads a transposing write over the memory's banks.
constexpr u32 PITCH = TILE + 4;

using Cells = float __attribute__((ext_vector_type(4)));

// A factor's outer dimension is the left one's rows, or the right one's columns.
struct Factor {
  Window window;
  u32 type;
  u32 inner_along;        // 1 if the inner dimension runs along the window's rows
  u32 first_tile, tiles;  // of the launch, in the outer dimension
};

struct Params {
  Factor left, right;
  u32 inner, first_slice;
};

// A factor's part in the group's memory, by inner and then by outer place.
struct alignas(16) Staged {
  float at[DEPTH][PITCH];
};

// The bits of the least magnitude but 0, complemented, and of the largest finite one.
struct Span {
  u32 not_least, largest;
};

struct Spans {
  Span left, right;
};

DEVICE Span merge(Span a, Span b) { return {max(a.not_least, b.not_least), max(a.largest, b.largest)}; }

struct MergeSpans {
  DEVICE Spans operator()(Spans a, Spans b) const { return {merge(a.left, b.left), merge(a.right, b.right)}; }
};

// Where a thread's four values begin within a staged part. They are neighbours in a row of the window.
struct Place {
  u32 outer, inner;
};

DEVICE Place place_in(Factor factor) {
  u32 thread = thread_index();
  if (factor.inner_along) return {thread / (DEPTH / 4), thread % (DEPTH / 4) * 4};
  return {thread % (TILE / 4) * 4, thread / (TILE / 4)};
}

template <Type T> DEVICE Cells load_four(const Load* block, Window window, u32 row, u32 col) {
  Load load = load_at(block, window, row, col / PER_LOAD<T>);
  if (col % PER_LOAD<T> != 0) load = load.zwzw;
  return Cells{value_of<T>(load, 0), value_of<T>(load, 1), value_of<T>(load, 2), value_of<T>(load, 3)};
}

// fetch gives zeros for what lies beyond the window.
DEVICE Cells fetch(const Load* block, Factor factor, u32 outer, u32 inner) {
  Place place = place_in(factor);
  u32 row = factor.inner_along ? outer + place.outer : inner + place.inner;
  u32 col = factor.inner_along ? inner + place.inner : outer + place.outer;
  Window window = factor.window;
  if (row >= window.rows || col >= window.cols) return Cells{};
  Cells four = factor.type == BF16  ? load_four<BF16>(block, window, row, col)
               : factor.type == F16 ? load_four<F16>(block, window, row, col)
                                    : load_four<F32>(block, window, row, col);
#pragma unroll
  for (u32 i = 1; i < 4; i++) four[i] = col + i < window.cols ? four[i] : 0;
  return four;
}

DEVICE Span stage(Staged& staged, Factor factor, Cells four) {
  Place place = place_in(factor);
  Span span = {};
#pragma unroll
  for (u32 i = 0; i < 4; i++) {
    staged.at[place.inner + i * factor.inner_along][place.outer + i * (1 - factor.inner_along)] = four[i];
    u32 magnitude = bits_of(four[i]) & MAGNITUDE;
    if (magnitude != 0 && magnitude < INFINITY) span = merge(span, {~magnitude, magnitude});
  }
  return span;
}

// Summing each DEPTH apart keeps the rounding errors small.
DEVICE void multiply_staged(const Staged& left, const Staged& right, u32 row, u32 col, Cells (&cells)[4]) {
  float part[4][4] = {};
#pragma unroll
  for (u32 inner = 0; inner < DEPTH; inner++) {
    Cells a = *reinterpret_cast<const Cells*>(&left.at[inner][row]);
    Cells b = *reinterpret_cast<const Cells*>(&right.at[inner][col]);
#pragma unroll
    for (u32 i = 0; i < 16; i++) part[i / 4][i % 4] = fused(a[i / 4], b[i % 4], part[i / 4][i % 4]);
  }
#pragma unroll
  for (u32 i = 0; i < 4; i++) cells[i] += Cells{part[i][0], part[i][1], part[i][2], part[i][3]};
}

// partials has a tile for each group, row by row, and spans an entry for each tile of each slice.
DEVICE void multiply(Params p, const Load* left, const Load* right, Cells* partials, Spans* spans) {
  SHARED Staged of_left, of_right;
  u32 group = group_index(), tiles = p.left.tiles * p.right.tiles;
  u32 top = (p.left.first_tile + group % tiles / p.right.tiles) * TILE;
  u32 side = (p.right.first_tile + group % p.right.tiles) * TILE;
  u32 first = (p.first_slice + group / tiles) * SLICE;
  u32 row = thread_index() / (TILE / 4) * 4, col = thread_index() % (TILE / 4) * 4;

  Cells cells[4] = {};
  Spans both = {};
  for (u32 inner = first; inner < min(first + SLICE, p.inner); inner += DEPTH) {
    Cells a = fetch(left, p.left, top, inner), b = fetch(right, p.right, side, inner);
    both = MergeSpans{}(both, {stage(of_left, p.left, a), stage(of_right, p.right, b)});
    barrier();
    multiply_staged(of_left, of_right, row, col, cells);
    barrier();
  }
#pragma unroll
  for (u32 i = 0; i < 4; i++) partials[((group * TILE + row + i) * TILE + col) / 4] = cells[i];
  both = reduce_group(both, MergeSpans{});
  if (thread_index() == 0) spans[p.first_slice * tiles + group] = both;
}

KERNEL(product, multiply)
