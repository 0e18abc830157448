import type { JSX } from 'preact';
import type { Problem } from '../../api/types';
import { ProblemNote } from '../../ui/states';
import { activeStage } from '../active';

/** Shows a problem beside the picture, unless the scene has failed in the same way and says so itself. */
export function OtherProblem({ problem }: { problem: Problem | undefined }): JSX.Element | null {
  const shown = activeStage.value?.problem.value;
  return problem && problem.cause !== shown?.cause ? <ProblemNote problem={problem} /> : null;
}
