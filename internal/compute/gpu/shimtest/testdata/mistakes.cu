#include "prelude.cuh"

enum Mistake : u32 { NONE, NO_BARRIER, UNSET_SHARED, PAST_BUFFER, BEFORE_BUFFER, PAST_SHARED, EARLY_RETURN, LONE_SHUFFLE };

struct Params {
  Mistake mistake;
};

// Unless it is told to go wrong, each group writes the indexes of its threads in reverse.
DEVICE void reverse(Params p, u32* out) {
  SHARED u32 indexes[THREADS];
  u32 thread = thread_index();
  if (p.mistake == EARLY_RETURN && thread == 9) return;
  if (p.mistake == LONE_SHUFFLE && thread == 9) shuffle_xor(thread, 1);
  if (p.mistake != UNSET_SHARED) indexes[thread + (p.mistake == PAST_SHARED)] = thread;
  if (p.mistake != NO_BARRIER) barrier();
  out += (p.mistake == PAST_BUFFER) - (p.mistake == BEFORE_BUFFER);
  out[group_index() * THREADS + thread] = indexes[THREADS - 1 - thread];
}

KERNEL(mistakes, reverse)
