import { clamp } from '../../ui/clamp';
import type { Run } from '../volume/window';

/** Reads `3`, `2:6`, `:8` or `-16:` as Python would. What is no slice, or holds nothing, means the whole axis. */
export function parseRun(text: string | undefined, length: number): Run {
  const [, from, colon, to] = /^\s*(-?\d+)?\s*(:)?\s*(-?\d+)?\s*$/.exec(text ?? '') ?? [];
  const placeOf = (written: string | undefined, usual: number) => {
    const place = written === undefined ? usual : Number(written);
    return clamp(place < 0 ? place + length : place, 0, length);
  };
  const start = placeOf(from, 0);
  const end = from !== undefined && !colon ? Math.min(start + 1, length) : placeOf(to, length);
  return end > start ? { start, length: end - start } : { start: 0, length };
}

export function formatRun({ start, length }: Run): string {
  return length === 1 ? String(start) : `${start}:${start + length}`;
}

/** Cuts the padding off both ends of a run. One that is all padding stays as it is. */
export function withoutPadding(run: Run, padding: readonly boolean[] = []): Run {
  const within = Array.from({ length: run.length }, (_, place) => padding[run.start + place] === true);
  const first = within.indexOf(false);
  return first < 0 ? run : { start: run.start + first, length: within.lastIndexOf(false) + 1 - first };
}
