// How the threads of summarise.cu gather a tile's figures. Each has 8 neighbouring columns of every 16th row.
#include "scale.cuh"
#include "settle.cuh"

constexpr u32 SIDE = 128, STRIPS = SIDE / 8, BANDS = THREADS / STRIPS, STEPS = SIDE / BANDS;

DEVICE u32 own_col() { return thread_index() % STRIPS * 8; }
DEVICE u32 own_row(u32 step) { return step * BANDS + thread_index() / STRIPS; }

DEVICE u32 bottom_of(u32 nearness) { return height_of(-nearness / 2); }

// Extremes are found by comparing bits as integers, and zeros do not move them.
struct Extremes {
  i32 positive = 0;
  u32 negative = SIGN;
  u32 nearness = 0;  // Doubling drops the sign, and negating makes the least magnitude but zero the greatest.

  DEVICE void add(u32 bits) { *this = join(*this, {static_cast<i32>(bits), bits, bits * -2u}); }
  static DEVICE Extremes join(Extremes a, Extremes b) {
    return {max(a.positive, b.positive), max(a.negative, b.negative), max(a.nearness, b.nearness)};
  }

  DEVICE u32 greatest() const { return max<u32>(positive, negative & MAGNITUDE); }
  DEVICE u32 top() const { return height_of(greatest()); }
  DEVICE bool ordinary() const { return greatest() < INFINITY && (greatest() == 0 || bottom_of(nearness) >= LOWEST_MULTIPLIED); }
};

// The figures of a thread, in the order of a record. Its counts are small enough to be exact as floats.
enum : u32 { SUM, SUM_ABS, SUM_SQUARES, SUM_FOURTHS, NONZERO_COUNT, NAN_COUNT, INF_COUNT, FIGURES = 8 };

// Meeting is where the threads' results come together.
struct Meeting {
  float row_squares[STRIPS][SIDE + 2];  // The padding keeps the parts of a row in different banks.
  float col_squares[TEAMS][SIDE];
  float figures[TEAMS][FIGURES];
  u64 octaves[TEAMS][4];
  u32 extremes[SUMS];  // a record's first words
};

// agree returns the extremes of the tile. The whole group must call it together.
DEVICE Extremes agree(Extremes own, Meeting& meeting) {
  Extremes all = reduce_group(own, Extremes::join);
  if (thread_index() == 0) {
    meeting.extremes[TOP] = all.top();
    meeting.extremes[POSITIVE] = all.positive;
    meeting.extremes[NEGATIVE] = all.negative & MAGNITUDE;
    meeting.extremes[NEARNESS] = all.nearness;
  }
  return all;
}

// sum_each returns the team's sum of values[thread_index() % N]. At each step a thread hands over half of what it has
// left, so it takes about N shuffles and not 5 N.
template <class T, u32 N> DEVICE T sum_each(T (&values)[N]) {
#pragma unroll
  for (u32 half = N / 2; half > 0; half /= 2) {
    bool upper = thread_index() & half;
#pragma unroll
    for (u32 i = 0; i < half; i++) {
      T low = values[i], high = values[half + i];
      values[i] = (upper ? high : low) + shuffle_xor(upper ? low : high, half);
    }
  }
#pragma unroll
  for (u32 mask = N; mask < LANES; mask *= 2) values[0] += shuffle_xor(values[0], mask);
  return values[0];
}

// Tally is a thread's share of the second pass.
struct Tally {
  float figures[FIGURES] = {};
  float col_squares[8] = {};
  // The histogram has a byte for each octave. Counted from the lowest, octave k is byte k / 2 of octaves[k % 2].
  u64 octaves[2] = {};

  // add_row takes the values of one step, which factor scales.
  DEVICE void add_row(u32 step, const float (&values)[8], float factor, Meeting& meeting) {
    float sum = -0.f, sum_abs = -0.f, squares = -0.f, fourths = -0.f;  // Adding to -0 costs nothing, unlike adding to 0.
    u64 nibbles = 0;
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
      float magnitude = abs(values[i]) * factor, square = magnitude * magnitude;
      sum = fused(values[i], factor, sum);
      sum_abs += magnitude;
      squares += square;
      fourths = fused(square, square, fourths);
      col_squares[i] += square;
      // The top octave counts in the last nibble, and the one of a value below all 16 is shifted out.
      u32 field = bits_of(magnitude) >> 23;
      settle(field);  // This keeps the next line's arithmetic to one multiply-add.
      nibbles += (1ull << 60) >> min(4 * (TOP_FIELD - field), 63u);
    }
    figures[SUM] += sum;
    figures[SUM_ABS] += sum_abs;
    figures[SUM_SQUARES] += squares;
    figures[SUM_FOURTHS] += fourths;
    octaves[0] += nibbles & 0x0f0f0f0f0f0f0f0full;
    octaves[1] += (nibbles >> 4) & 0x0f0f0f0f0f0f0f0full;

    settle_first<NONZERO_COUNT + 1>(figures);
    settle_first<8>(col_squares);
    settle_first<2>(octaves);
    meeting.row_squares[thread_index() % STRIPS][own_row(step)] = squares;
  }

  // hand_in is called by the whole team, after the last row.
  DEVICE void hand_in(Meeting& meeting) {
    u32 team = thread_index() / LANES, lane = thread_index() % LANES;
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
      float squares = col_squares[i] + shuffle_xor(col_squares[i], STRIPS);
      if (lane < STRIPS) meeting.col_squares[team][own_col() + i] = squares;
    }
    float figure = sum_each(figures);
    if (lane < FIGURES) meeting.figures[team][lane] = figure;

    // A tile's counts need 16 bits. Octave k moves to quarter k / 4 of wider[k % 4].
    u64 wider[4];
#pragma unroll
    for (u32 i = 0; i < 4; i++) wider[i] = (octaves[i % 2] >> (i / 2 * 8)) & 0x00ff00ff00ff00ffull;
    u64 counts = sum_each(wider);
    if (lane < 4) meeting.octaves[team][lane] = counts;
  }
};

template <class T, u32 PARTS, u32 WIDTH> DEVICE T sum_down(const T (&parts)[PARTS][WIDTH], u32 index) {
  T sum = parts[0][index];
#pragma unroll
  for (u32 part = 1; part < PARTS; part++) sum += parts[part][index];
  return sum;
}

DEVICE u32 record_word(u32 word, const Meeting& meeting) {
  if (word >= OCTAVES) {
    u32 from_lowest = RECORD_WORDS - 1 - word;
    return (sum_down(meeting.octaves, from_lowest % 4) >> (from_lowest / 4 * 16)) & 0xffffu;
  }
  if (word >= SUMS) {
    float figure = sum_down(meeting.figures, word - SUMS);
    return word >= COUNTS ? static_cast<u32>(figure) : bits_of(figure);
  }
  return meeting.extremes[word];
}
