// Each thread measures a run, so that the host can choose the grids that round cannot.

#include "runs.cuh"

enum Wanted : u32 { EXTREMES, SUM_OF_ALL, SUM_ABOVE_THRESHOLD };

struct Params {
  Runs runs;
  Wanted wanted;
};

struct Survey {
  Extremes extremes;
  // The magnitudes that were added: how many, the least but 0, and their sum in 2^-32 of the largest one's last place.
  u32 count, least, sum_low, sum_high;
};

template <Type A> DEVICE void survey_run(Params p, const Load* block, const Grid* grids, Survey* surveys) {
  Run run = own_run(p.runs);
  if (run.first == run.end) return;
  Extremes extremes = extremes_of<A>(block, p.runs, run);
  u32 count = 0, least = INFINITY;
  u64 sum = 0;
  if (p.wanted != EXTREMES) {
    u32 smallest = p.wanted == SUM_OF_ALL ? 0 : bits_of(grids[run.number / p.runs.per_group].threshold) + 1;
    i32 top = exponent_of(max(magnitude_of(extremes.low), magnitude_of(extremes.high)));
    each_value<A>(block, p.runs, run, [&](float value, bool) {
      u32 magnitude = magnitude_of(value);
      if (magnitude < smallest) return;
      sum += u64(mantissa_of(magnitude)) << 32 >> min(top - exponent_of(magnitude), 63);
      count++;
      if (magnitude != 0) least = min(least, magnitude);
    });
  }
  surveys[run.number] = {extremes, count, least, u32(sum), u32(sum >> 32)};
}

KERNEL_OF_TYPE(round_survey, survey_run)
