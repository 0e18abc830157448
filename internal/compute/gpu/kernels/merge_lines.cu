// Adds up each run of MERGED_PARTS partial sums of squares, for every row or for every column. They are wide floats, and
// lie part by part. A thread makes one sum.
#include "summary.cuh"

constexpr u32 MERGED_PARTS = 16;

struct Params {
  u32 parts, lines;
};

DEVICE void merge_line(Params p, const u32* partial, u32* merged) {
  u32 index = group_index() * THREADS + thread_index();
  u32 first = index / p.lines * MERGED_PARTS, line = index % p.lines;
  if (first >= p.parts) return;

  u32 terms[MERGED_PARTS], top = 0;
#pragma unroll
  for (u32 i = 0; i < MERGED_PARTS; i++) {
    terms[i] = first + i < p.parts ? partial[(first + i) * p.lines + line] : 0;
    top = max(top, terms[i] >> WIDE_FRACTION);
  }
  // A zero counts as 2^-511 here, which vanishes beside the least square that there is.
  float sum = 0;
#pragma unroll
  for (u32 term : terms) {
    u32 depth = min(top - (term >> WIDE_FRACTION), 126u);
    sum += float_of((127 - depth) << 23 | ((term << 1) & 0x7fffffu));
  }
  merged[index] = top == 0 ? 0 : wide_of(sum, top - 127);
}

KERNEL(merge_lines, merge_line)
