import type { JSX } from 'preact';
import { formatBytes, formatCount } from '../ui/format';
import { Empty, Loading, ProblemState } from '../ui/states';
import { INSTANCE_BUDGET } from './detail/cut';
import { GPU_BUDGET } from './drawing/budget';
import type { Stage } from './stage';

/** Says why there is no picture, or what is wrong with it. */
export function Notice({ stage }: { stage: Stage }): JSX.Element | null {
  const lack = stage.surface.problem.value;
  const problem = lack ?? stage.problem.value;
  if (problem) {
    return (
      <div class="space-notice covering">
        <ProblemState problem={problem} onRetry={lack ? undefined : () => stage.retry()} />
      </div>
    );
  }
  if (!stage.picture.value || !stage.isLoaded) {
    return (
      <div class="space-notice late">
        <Loading label="Laying out the scene…" />
      </div>
    );
  }
  return stage.isBare ? (
    <div class="space-notice late">
      <Empty title="Nothing to draw">
        <p>The model has nothing that this view shows.</p>
      </Empty>
    </div>
  ) : null;
}

/** What the picture costs, and whether the budget has cut it short. */
export function Gauge({ stage }: { stage: Stage }): JSX.Element {
  const { drawCalls, instances, gpuBytes } = stage.cost.value;
  const isLimited = stage.picture.value?.cut.limited;
  const tip = [
    `${formatCount(instances)} of at most ${formatCount(INSTANCE_BUDGET)} instances, in ${drawCalls} draw calls`,
    `${formatBytes(gpuBytes)} of at most ${formatBytes(GPU_BUDGET)} on the GPU`,
  ];
  return (
    <span class={`space-gauge ${isLimited ? 'warning' : ''}`} data-tip={tip.join('\n')}>
      {isLimited ? 'Too much to draw: move closer for the rest' : `GPU ${formatBytes(gpuBytes)}`}
    </span>
  );
}
