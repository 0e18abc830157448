import type { ScheduledJob } from '../api/types';

/** The seconds that the timeline shows. */
export const SPAN = 60;
const MOST_ROWS = 3;

/** A job on the timeline. Left and width are shares of the span. */
interface Bar {
  job: ScheduledJob;
  left: number;
  width: number;
  row: number;
}

/** Lays the jobs of the last minute in as few rows as keep them apart. Beyond a few rows, they overlap. */
export function barsOf(jobs: readonly ScheduledJob[]): Bar[] {
  const rowEnds: number[] = [];
  const recent = jobs.filter(({ age, duration }) => age - duration < SPAN).sort((a, b) => b.age - a.age);
  return recent.map((job) => {
    const left = Math.max(1 - job.age / SPAN, 0);
    const right = 1 - (job.age - job.duration) / SPAN;
    let row = rowEnds.findIndex((end) => end <= left);
    if (row < 0) {
      row = rowEnds.length < MOST_ROWS ? rowEnds.length : rowEnds.indexOf(Math.min(...rowEnds));
    }
    rowEnds[row] = Math.max(right, rowEnds[row] ?? 0);
    return { job, left, width: right - left, row };
  });
}
