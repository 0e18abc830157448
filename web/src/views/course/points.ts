// A course as the points that are drawn and picked.
import type { Course, CourseLine, StepSpan } from '../../api/types';
import { inspection } from '../../context';
import { goToStep } from '../../runtime/state';
import { showView } from '../../shell/activeView';

/** What one line has in one span of steps. */
export interface Reading {
  line: CourseLine;
  /** The line's place among the lines. */
  row: number;
  span: StepSpan;
  /** The greatest figure and its step. It is absent if no value was finite. */
  value: number | undefined;
  step: number;
  /** The first step with a NaN or an Inf. */
  nonFinite: number | undefined;
}

/** One list for each line, with a gap where the capture was not recorded. */
export function readingsOf({ lines, spans }: Course): (Reading | undefined)[][] {
  const known = (entry = -1) => (entry < 0 ? undefined : entry);
  return lines.map((line, row) =>
    spans.map((span, place) => {
      const [value, nonFinite] = [known(line.values[place]), known(line.nonFinite[place])];
      const step = value === undefined ? nonFinite : line.steps[place];
      return step === undefined ? undefined : { line, row, span, value, step, nonFinite };
    }),
  );
}

/** The earliest, and of those the one in the first layer. */
export function firstNonFinite(readings: readonly Reading[]): Reading | undefined {
  const faulty = readings.filter(({ nonFinite }) => nonFinite !== undefined);
  return faulty.toSorted((a, b) => (a.nonFinite ?? 0) - (b.nonFinite ?? 0))[0];
}

/** Opens the step, and selects the line's capture there. */
export async function visit({ line, step, nonFinite }: Reading): Promise<void> {
  showView('profile');
  await goToStep(nonFinite ?? step);
  await inspection.select(line.address);
}
