import { problemOf } from '../api/client';
import { inspection } from '.';

/** Shows the failure of work that has no dialog to show it in. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => {
    inspection.problem.value = problemOf(error);
  });
}
