// Each group summarises a tile, in two passes: the first finds its extremes, and the second sums its scaled values.
// An ordinary tile stays in registers for both. A ragged one, or one with NaN, Inf or tiny values, takes the careful path,
// which is the whole of summarise.wgsl.
#include "tally.cuh"

struct Params {
  Window window;
  u32 across;  // tiles in a row of them
  u32 wants_rows, wants_cols;
};

// extremes_of does not widen the values, for the compiler would keep them all for the second pass, in twice the registers.
// Bits of 16 order as those of 32 do, when they lead a word, and what trails them only breaks ties.
template <Type A, u32 LOADS> DEVICE Extremes extremes_of(const Load (&held)[STEPS][LOADS]) {
  Extremes own;
#pragma unroll
  for (u32 i = 0; i < STEPS * LOADS * 4; i++) {
    u32 word = held[i / 4 / LOADS][i / 4 % LOADS][i % 4];
    if (A == F32) {
      own.add(word);
    } else {
      own = Extremes::join(own, {static_cast<i32>(word), word, (word & 0x7fff0000u) * -2u});
      u32 turned = word << 16 | word >> 16;
      own = Extremes::join(own, {static_cast<i32>(turned), turned, (word << 16) * -2u});
    }
  }
  if (A == F32) return own;
  auto widened = [](u32 word) { return bits_of(widen<A>((word >> 16) & 0x7fffu)) & MAGNITUDE; };
  return {static_cast<i32>(widened(own.positive)), widened(own.negative) | SIGN, widened(-own.nearness / 2) * -2u};
}

// one_unless_zero takes a value of an ordinary tile. It is one saturating multiplication, where a comparison would queue
// with the integer instructions, which run at half the rate.
DEVICE float one_unless_zero(float value) { return __builtin_fmaxf(__builtin_fminf(abs(value) * 0x1p104f, 1), 0); }

// tally_quickly makes both passes over a whole tile, unless the first shows that it is not ordinary.
template <Type A> DEVICE bool tally_quickly(const Load* block, Window tile, Tally& tally, Meeting& meeting) {
  constexpr u32 LOADS = 8 / PER_LOAD<A>;
  Load held[STEPS][LOADS];
#pragma unroll
  for (u32 step = 0; step < STEPS; step++) {
#pragma unroll
    for (u32 i = 0; i < LOADS; i++) held[step][i] = load_at(block, tile, own_row(step), own_col() / PER_LOAD<A> + i);
  }
  Extremes extremes = agree(extremes_of<A>(held), meeting);
  if (!extremes.ordinary()) return false;

  float factor = factor_for(extremes.top());
#pragma unroll
  for (u32 step = 0; step < STEPS; step++) {
    float values[8];
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
      values[i] = value_of<A>(held[step][i / PER_LOAD<A>], i % PER_LOAD<A>);
      tally.figures[NONZERO_COUNT] += one_unless_zero(values[i]);
    }
    tally.add_row(step, values, factor, meeting);
  }
  return true;
}

// load_inside returns the bits of a step's values, with zeros for those beyond the tile's edges.
template <Type A> DEVICE void load_inside(const Load* block, Window tile, u32 step, u32 (&bits)[8]) {
  float values[8] = {};
  if (own_row(step) < tile.rows && own_col() < tile.cols) load_eight<A>(block, tile, own_row(step), own_col(), values);
#pragma unroll
  for (u32 i = 0; i < 8; i++) bits[i] = own_col() + i < tile.cols ? bits_of(values[i]) : 0;
}

template <Type A> DEVICE void tally_carefully(const Load* block, Window tile, Tally& tally, Meeting& meeting) {
  Extremes own;
  u32 bits[8];
#pragma unroll 1
  for (u32 step = 0; step < STEPS; step++) {
    load_inside<A>(block, tile, step, bits);
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
      u32 magnitude = bits[i] & MAGNITUDE;
      tally.figures[NONZERO_COUNT] += magnitude != 0 && magnitude < INFINITY;
      tally.figures[NAN_COUNT] += magnitude > INFINITY;
      tally.figures[INF_COUNT] += magnitude == INFINITY;
      own.add(finite_or_zero(bits[i]));
    }
  }
  u32 top = agree(own, meeting).top();

#pragma unroll 1
  for (u32 step = 0; step < STEPS; step++) {
    load_inside<A>(block, tile, step, bits);
    float values[8];
#pragma unroll
    for (u32 i = 0; i < 8; i++) values[i] = scaled(finite_or_zero(bits[i]), top);
    tally.add_row(step, values, 1, meeting);
  }
}

// squares_alone sums a row or a column at a scale of its own, for a tile whose least squares vanish at the common one.
template <Type A> DEVICE u32 squares_alone(const Load* block, Window tile, bool is_row, u32 line) {
  auto bits_at = [&](u32 i) { return finite_or_zero(bits_of(value_at<A>(block, tile, is_row ? line : i, is_row ? i : line))); };
  u32 length = is_row ? tile.cols : tile.rows, greatest = 0;
#pragma unroll 1
  for (u32 i = 0; i < length; i++) greatest = max(greatest, bits_at(i) & MAGNITUDE);

  // One running sum of 128 terms could use up most of the tolerance.
  float squares = 0;
#pragma unroll 1
  for (u32 first = 0; first < length; first += 8) {
    float part = 0;
#pragma unroll 1
    for (u32 i = first; i < min(first + 8, length); i++) {
      float value = scaled(bits_at(i), height_of(greatest));
      part += value * value;
    }
    squares += part;
  }
  return unscaled_squares(squares, height_of(greatest));
}

template <Type A> DEVICE void summarise_tile(Params p, const Load* block, u32* records, u32* row_squares, u32* col_squares) {
  SHARED Meeting meeting;
  u32 tile_row = group_index() / p.across, tile_col = group_index() % p.across;
  u32 row = tile_row * SIDE, col = tile_col * SIDE;
  Window tile = {p.window.start + row * p.window.pitch + col / PER_LOAD<A>, p.window.pitch,
                 min(p.window.rows - row, SIDE), min(p.window.cols - col, SIDE)};

  Tally tally;
  bool whole = tile.rows == SIDE && tile.cols == SIDE;
  if (!whole || !tally_quickly<A>(block, tile, tally, meeting)) tally_carefully<A>(block, tile, tally, meeting);
  tally.hand_in(meeting);
  barrier();

  u32 thread = thread_index();
  if (thread < RECORD_WORDS) records[group_index() * RECORD_WORDS + thread] = record_word(thread, meeting);

  bool is_row = thread < SIDE;
  u32 line = thread % SIDE;
  if (is_row ? !p.wants_rows || line >= tile.rows : !p.wants_cols || line >= tile.cols) return;
  u32 top = meeting.extremes[TOP];
  u32 squares = unscaled_squares(is_row ? sum_down(meeting.row_squares, line) : sum_down(meeting.col_squares, line), top);
  if (top - bottom_of(meeting.extremes[NEARNESS]) > DEEPEST) squares = squares_alone<A>(block, tile, is_row, line);
  if (is_row) {
    row_squares[tile_col * p.window.rows + row + line] = squares;
  } else {
    col_squares[tile_row * p.window.cols + col + line] = squares;
  }
}

// While one group waits for its tile, the others on its multiprocessor compute.
CROWDED_KERNEL(3, summarise_bf16, summarise_tile<BF16>)
CROWDED_KERNEL(3, summarise_f16, summarise_tile<F16>)
CROWDED_KERNEL(2, summarise_f32, summarise_tile<F32>)
