// Each group describes a tile of two windows, and their change d = B − A.
//
// One pass counts, and adds up the values as they are. If the tile turns out too large or too small for float32, a
// second adds them up again, with A, B and d each shifted to fit. Last, the few threads that saw the greatest rounded
// |d| look at those rows again, for the pair whose exact |d| is greatest.

#include "prelude.cuh"
#include "shift.cuh"

struct Params {
  Window a, b;
};

constexpr u32 TILE_SIDE = 128;
// A thread takes eight neighbouring columns, of every ROW_STEP-th row.
constexpr u32 THREADS_ACROSS = TILE_SIDE / 8, ROW_STEP = THREADS / THREADS_ACROSS;

struct Sums {
  float aa, bb, ab, ad, d, abs_d, dd, dddd;

  DEVICE void add(float a, float b, float change) {
    float square = change * change;
    aa = fused(a, a, aa);
    bb = fused(b, b, bb);
    ab = fused(a, b, ab);
    ad = fused(a, change, ad);
    d += change;
    abs_d += abs(change);
    dd += square;
    dddd = fused(square, square, dddd);
  }

  DEVICE Sums operator+(Sums o) const {
    return {aa + o.aa, bb + o.bb, ab + o.ab, ad + o.ad, d + o.d, abs_d + o.abs_d, dd + o.dd, dddd + o.dddd};
  }
};

struct Counts {
  u32 non_finite;  // Its high half counts those that are finite in A.
  // differing counts finite pairs of unequal bits, and changed those of unequal values.
  u32 differing, changed, collapsed;

  DEVICE Counts operator+(Counts o) const {
    return {non_finite + o.non_finite, differing + o.differing, changed + o.changed, collapsed + o.collapsed};
  }
};

struct Shifts {
  i32 a, b, d;
};

// Pair is two values' bits.
struct Pair {
  u32 a, b;

  DEVICE bool is_finite() const { return max(a & MAGNITUDE, b & MAGNITUDE) < INFINITY; }
  DEVICE bool is_changed() const { return a != b && ((a | b) & MAGNITUDE) != 0; }
};

// Record is device.pairRecord.
struct Record {
  Sums sums;
  Counts counts;
  Shifts shifts;
  u32 doubtful;
  Pair widest;
};

// Rows are first, first + ROW_STEP and so on, below end.
struct Rows {
  u32 first, end;
};

// Share is a thread's part of the tile.
template <Type A, Type B> struct Share {
  Params p;
  const Load *block_a, *block_b;
  u32 col;
  Rows rows;

  // walk visits the finite pairs of some rows, one at a time. It is slow, and small.
  template <class Visit> DEVICE void walk(Rows some, Visit visit) const {
#pragma unroll 1
    for (u32 row = some.first; row < some.end; row += ROW_STEP) {
#pragma unroll 1
      for (u32 at = col; at < min(col + 8, p.a.cols); at++) {
        Pair pair = {bits_of(value_at<A>(block_a, p.a, row, at)), bits_of(value_at<B>(block_b, p.b, row, at))};
        if (pair.is_finite()) visit(pair);
      }
    }
  }
};

// The first pass.

struct Survey {
  Sums sums;
  Counts counts;
  u32 top_a, top_b, top_d;  // the greatest magnitudes' bits

  DEVICE Survey operator+(Survey o) const {
    return {sums + o.sums, counts + o.counts, max(top_a, o.top_a), max(top_b, o.top_b), max(top_d, o.top_d)};
  }
};

DEVICE u32 top_of(const float (&values)[8]) {
  u32 top = 0;
#pragma unroll
  for (u32 i = 0; i < 8; i++) top = max(top, bits_of(values[i]) & MAGNITUDE);
  return top;
}

// set_aside puts zeros, which add to nothing, in place of the pairs that are not finite or not among the first count.
DEVICE void set_aside(float (&a)[8], float (&b)[8], u32 count, Counts& counts) {
#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    bool inside = i < count, finite = Pair{bits_of(a[i]), bits_of(b[i])}.is_finite();
    u32 finite_a = (bits_of(a[i]) & MAGNITUDE) < INFINITY;
    if (inside && !finite) counts.non_finite += 1 + (finite_a << 16);
    if (!inside || !finite) a[i] = b[i] = 0;
  }
}

DEVICE void count_finite(const float (&a)[8], const float (&b)[8], Counts& counts) {
  u32 differing = 0, least_b = MAGNITUDE;
#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    differing += bits_of(a[i]) != bits_of(b[i]);
    least_b = min(least_b, bits_of(b[i]) & MAGNITUDE);
  }
  counts.differing += differing;
  counts.changed += differing;
  if (least_b > 0) return;  // The rest concerns zeros in B, which dense weights seldom have.
#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    bool zero_a = (bits_of(a[i]) & MAGNITUDE) == 0, zero_b = (bits_of(b[i]) & MAGNITUDE) == 0;
    counts.collapsed += zero_b & !zero_a;
    counts.changed -= zero_b & zero_a & (bits_of(a[i]) != bits_of(b[i]));
  }
}

// survey_eight returns the bits of the greatest rounded |d|.
DEVICE u32 survey_eight(float (&a)[8], float (&b)[8], u32 count, Survey& survey) {
  u32 top_a = top_of(a), top_b = top_of(b);
  if (count < 8 || max(top_a, top_b) >= INFINITY) {
    set_aside(a, b, count, survey.counts);
    top_a = top_of(a);
    top_b = top_of(b);
  }
  survey.top_a = max(survey.top_a, top_a);
  survey.top_b = max(survey.top_b, top_b);
  float d[8];
#pragma unroll
  for (u32 i = 0; i < 8; i++) {
    d[i] = b[i] - a[i];
    survey.sums.add(a[i], b[i], d[i]);
  }
  count_finite(a, b, survey.counts);
  return top_of(d);
}

// survey_share also finds the rows from the first to the last that hold its top_d.
template <Type A, Type B> DEVICE Survey survey_share(const Share<A, B>& share, Rows& peak) {
  Survey survey = {};
#pragma unroll 1
  for (u32 row = share.rows.first; row < share.rows.end; row += ROW_STEP) {
    float a[8], b[8];
    load_eight<A>(share.block_a, share.p.a, row, share.col, a);
    load_eight<B>(share.block_b, share.p.b, row, share.col, b);
    u32 top_d = survey_eight(a, b, share.p.a.cols - share.col, survey);
    if (top_d > survey.top_d) peak.first = row;
    if (top_d >= survey.top_d) peak.end = row + 1;
    survey.top_d = max(survey.top_d, top_d);
  }
  return survey;
}

// stands says whether no sum can have overflowed, nor lost a noticeable part to underflow.
DEVICE bool stands(const Survey& tile) {
  bool no_a = tile.top_a == 0, no_b = tile.top_b == 0, no_d = tile.counts.changed == 0;
  return (no_a || is_within(tile.top_a, 30)) && (no_b || is_within(tile.top_b, 30)) && (no_d || is_within(tile.top_d, 22)) &&
         (no_a || no_b || abs(tile.sums.ab) >= 0x1p-60f) && (no_a || no_d || abs(tile.sums.ad) >= 0x1p-60f);
}

// The second pass.

// Shifted products below FAINT may have underflowed. In a sum of CLEAR or more, that does not show.
constexpr float FAINT = 0x1p-50f, CLEAR = 0x1p-40f;

struct ShiftedSums {
  Sums sums;
  u32 faint_ab, faint_ad;

  DEVICE ShiftedSums operator+(ShiftedSums o) const { return {sums + o.sums, faint_ab | o.faint_ab, faint_ad | o.faint_ad}; }
  DEVICE bool is_doubtful() const { return (faint_ab && abs(sums.ab) < CLEAR) || (faint_ad && abs(sums.ad) < CLEAR); }
};

template <Type A, Type B> DEVICE ShiftedSums add_shifted(const Share<A, B>& share, Shifts shifts) {
  ShiftedSums total = {};
  share.walk(share.rows, [&](Pair pair) {
    float a = shifted(pair.a, shifts.a), b = shifted(pair.b, shifts.b);
    // Values that differ are at most 2^24 times their difference, so only equal ones can overflow by its shift.
    float d = pair.is_changed() ? shifted(pair.b, shifts.d) - shifted(pair.a, shifts.d) : 0;
    total.sums.add(a, b, d);
    if ((pair.a & MAGNITUDE) == 0) return;
    total.faint_ab |= (pair.b & MAGNITUDE) != 0 && abs(a * b) < FAINT;
    total.faint_ad |= pair.is_changed() && abs(a * d) < FAINT;
  });
  return total;
}

// The widest pair.

// Gap has a pair's shifted |d| exactly, as rounded + rest.
struct Gap {
  float rounded, rest;
  Pair pair;
};

DEVICE Gap gap_of(Pair pair, i32 shift) {
  bool a_is_larger = (pair.a & MAGNITUDE) > (pair.b & MAGNITUDE);
  u32 larger = a_is_larger ? pair.a : pair.b, smaller = a_is_larger ? pair.b : pair.a;
  float high = shifted(larger & MAGNITUDE, shift), low = shifted(smaller ^ (larger & SIGN), shift);
  float rounded = high - low;
  return {rounded, (high - rounded) - low, pair};
}

struct Wider {
  DEVICE Gap operator()(Gap x, Gap y) const {
    return y.rounded > x.rounded || (y.rounded == x.rounded && y.rest > x.rest) ? y : x;
  }
};

template <Type A, Type B> DEVICE Gap widest_of(const Share<A, B>& share, Rows rows, i32 shift) {
  Gap widest = {};
  share.walk(rows, [&](Pair pair) {
    if (pair.is_changed()) widest = Wider{}(widest, gap_of(pair, shift));
  });
  return widest;
}

template <Type A, Type B> DEVICE void compare_tile(Params p, const Load* block_a, const Load* block_b, Record* records) {
  u32 across = (p.a.cols + TILE_SIDE - 1) / TILE_SIDE;
  u32 top = group_index() / across * TILE_SIDE;
  u32 col = group_index() % across * TILE_SIDE + thread_index() % THREADS_ACROSS * 8;
  Rows rows = {top + thread_index() / THREADS_ACROSS, col < p.a.cols ? min(top + TILE_SIDE, p.a.rows) : 0};
  Share<A, B> share = {p, block_a, block_b, col, rows};

  Rows peak = {};
  Survey own = survey_share(share, peak);
  Survey tile = reduce_group(own, Sum{});
  Shifts shifts = {fitting_shift(tile.top_a), fitting_shift(tile.top_b), fitting_shift(tile.top_d)};
  Record& record = records[group_index()];
  if (thread_index() == 0) record = {tile.sums, tile.counts};

  // Rounding keeps the order of differences, though it may make them equal.
  Rows contested = own.top_d == tile.top_d ? peak : Rows{};
  if (!stands(tile)) {
    ShiftedSums total = reduce_group(add_shifted(share, shifts), Sum{});
    if (thread_index() == 0) {
      record.sums = total.sums;
      record.shifts = shifts;
      record.doubtful = total.is_doubtful();
    }
    contested = rows;
  }
  if (tile.counts.changed > 0) {
    Gap widest = reduce_group(widest_of(share, contested, shifts.d), Wider{});
    if (thread_index() == 0) record.widest = widest.pair;
  }
}

KERNEL_OF_TYPES(compare, compare_tile)
