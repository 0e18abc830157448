// Each thread adds the slices of four cells to their totals, in order, so the bits do not depend on how slices are
// shared out among launches.

#include "prelude.cuh"

using Cells = float __attribute__((ext_vector_type(4)));

struct Params {
  u32 fours;  // of one slice
  u32 slices;
  u32 continued;  // 1 if the totals hold earlier slices
};

DEVICE void fold(Params p, const Cells* partials, Cells* totals) {
  u32 four = group_index() * THREADS + thread_index();
  Cells total = p.continued ? totals[four] : Cells{};
  for (u32 slice = 0; slice < p.slices; slice++) total += partials[slice * p.fours + four];
  totals[four] = total;
}

KERNEL(product_fold, fold)
