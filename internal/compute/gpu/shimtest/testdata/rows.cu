#include "prelude.cuh"

struct Params {
  Window window;
};

struct Row {
  float sum;
  u32 largest, negatives;
};

// Each group describes a row, by way of both kinds of load, a reduction and an atomic.
template <Type A> DEVICE void describe_row(Params p, const Load* block, Row* rows) {
  SHARED u32 negatives;
  if (thread_index() == 0) negatives = 0;
  barrier();
  Row row = {};
  for (u32 col = thread_index() * 8; col < p.window.cols; col += THREADS * 8) {
    float values[8];
    load_eight<A>(block, p.window, group_index(), col, values);
#pragma unroll
    for (u32 i = 0; i < 8; i++) {
      if (col + i >= p.window.cols) continue;
      row.sum += divide(values[i], 3.0f) * 3.0f + 1.0f;
      row.largest = max(row.largest, bits_of(abs(values[i])));
      if (value_at<A>(block, p.window, group_index(), col + i) < 0) atomic_add(&negatives, 1);
    }
  }
  row = reduce_group(row, [](Row a, Row b) { return Row{a.sum + b.sum, max(a.largest, b.largest), 0}; });
  row.negatives = negatives;
  if (thread_index() == 77) rows[group_index()] = row;
}

KERNEL_OF_TYPE(rows, describe_row)
