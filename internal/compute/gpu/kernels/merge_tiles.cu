// Merges squares of side × side records into one each. A thread makes one word of a merged record.
#include "summary.cuh"

constexpr u32 LARGEST_SIDE = 4;

struct Params {
  u32 down, across, side;
};

// half_to_the is 2^-power, or 0 where that is no normal number.
DEVICE float half_to_the(u32 power) { return float_of((127 - min(power, 127u)) << 23); }

// merge_word adds a record's part in a word to what the earlier records gave. The record's top lies depth octaves lower.
DEVICE u32 merge_word(u32 word, u32 merged, const u32* record, u32 depth) {
  if (word < SUMS) return max(merged, record[word]);
  if (word < COUNTS) {
    u32 power = max(1u, (1u << (word - SUMS)) / 2);  // 1, 1, 2, 4
    return bits_of(float_of(merged) + float_of(record[word]) * half_to_the(power * depth));
  }
  if (word < OCTAVES) return merged + record[word];
  return word - OCTAVES >= depth ? merged + record[word - depth] : merged;
}

DEVICE void merge_square(Params p, const u32* records, u32* merged_records) {
  u32 index = group_index() * THREADS + thread_index(), square = index / RECORD_WORDS, word = index % RECORD_WORDS;
  u32 merged_across = (p.across + p.side - 1) / p.side;
  u32 row = square / merged_across * p.side, col = square % merged_across * p.side;
  if (row >= p.down) return;
  u32 rows = min(p.side, p.down - row), cols = min(p.side, p.across - col);

  auto for_each_record = [&](auto visit) {
#pragma unroll 1
    for (u32 i = 0; i < rows; i++) {
#pragma unroll
      for (u32 j = 0; j < LARGEST_SIDE; j++) {
        if (j < cols) visit(records + ((row + i) * p.across + col + j) * RECORD_WORDS);
      }
    }
  };
  u32 top = 0, merged = 0;
  for_each_record([&](const u32* record) { top = max(top, record[TOP]); });
  for_each_record([&](const u32* record) { merged = merge_word(word, merged, record, top - record[TOP]); });
  merged_records[index] = merged;
}

KERNEL(merge_tiles, merge_square)
