import type { JSX } from 'preact';
import { runCommand } from '../../commands';
import { engine, inspection } from '../../context';
import { formatShare } from '../../ui/format';
import { Meter } from '../../ui/Meter';
import { Empty, Loading } from '../../ui/states';
import type { Heatmap } from './heatmap';

function Progress({ label, cost }: { label: string; cost: string }): JSX.Element {
  // The job that this picture waits for is the one begun last.
  const job = engine.status.value?.tasks.findLast(({ isJob }) => isJob);
  const share = job && job.done / Math.max(job.total, 1);
  return (
    <Loading label={job?.label ?? label}>
      {share !== undefined && <Meter share={share} />}
      <p>{share === undefined ? `It takes ${cost}` : `${formatShare(share)} of ${cost}`}</p>
      <button type="button" class="button" onClick={() => runCommand('heatmap.shade.auto')}>
        Cancel
      </button>
    </Loading>
  );
}

/** Covers the picture while a shading's analysis waits to be asked for, or runs. */
export function AnalysisNotice({ heatmap }: { heatmap: Heatmap }): JSX.Element | null {
  const { toConfirm, derived, mode } = heatmap.choice;
  const { label } = mode.value;
  if (toConfirm.value) {
    return (
      <div class="heatmap-notice covering">
        <Empty title={`${label} is yet to be computed`}>
          <p>It takes {toConfirm.value.cost}, and the result is kept.</p>
          <button type="button" class="button" onClick={() => runCommand('heatmap.runAnalysis')}>
            Compute
          </button>
        </Empty>
      </div>
    );
  }
  // A correlation is the selected node itself. The stage has asked for it, if it is costly.
  const pending = mode.value.opens ? inspection.detail.value?.pending : derived.value?.detail.pending;
  const hasArrived = heatmap.multiples.value ? heatmap.key.value : heatmap.source.value.atHand.value.length > 0;
  if (!pending || hasArrived || heatmap.problem.value) {
    return null;
  }
  return (
    <div class="heatmap-notice covering late">
      <Progress label={label} cost={pending.cost} />
    </div>
  );
}
