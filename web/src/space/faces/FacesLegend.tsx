import type { JSX } from 'preact';
import { runCommand } from '../../commands';
import { isPair } from '../../compare/pair';
import { formatPlural } from '../../ui/format';
import { cssOf } from '../../views/heatmap/color/colors';
import { look } from '../../views/heatmap/geometry/screen';
import { captionOf, Directions, Ramp } from '../../views/heatmap/Legend';
import { isLocked, marksOutliers } from '../../views/heatmap/settings';
import './faces.css';
import { OUTLIER_SIGMAS, sharesRange } from './settings';
import { type Summary, summary } from './summary';

const BLANK_REASONS = [
  { state: 'remote', words: 'remote: drawn from headers', tip: 'Select a tensor to download it.' },
  { state: 'unindexed', words: 'not indexed yet', tip: 'Heatmaps appear as the index grows, or as you move closer.' },
  { state: 'pending', words: 'not computed yet', tip: 'Open it in the 2D view, which states the cost first.' },
  { state: 'unreadable', words: 'unreadable', tip: 'Select one to see why.' },
] as const;

function describeRange(path: string): string {
  if (isLocked.value) {
    return 'Locked range, for all tensors';
  }
  return sharesRange.value ? 'One range for all tensors' : `Own range of ${path}`;
}

function Colors({ subject }: { subject: NonNullable<Summary['subject']> }): JSX.Element {
  const { path, layout, key, hasZeros, hasRange } = subject;
  if (!hasRange && !sharesRange.value && !isLocked.value) {
    return (
      <span class="clipped muted">
        {path} {key.coloring.tone ? 'is unchanged' : 'has no finite value other than 0'}
      </span>
    );
  }
  return (
    <>
      <Ramp shown={key} hasZeros={hasZeros} />
      <div class="faces-meaning">
        <span class="faces-caption clipped">{captionOf(key, layout)}</span>
        <button
          type="button"
          class="faces-range clipped muted"
          data-tip="The numbers are those of the tensor that you last pointed at. Click to switch between a range for each tensor and one for all."
          onClick={() => runCommand('faces.toggleSharedRange')}
        >
          {describeRange(path)}
        </button>
      </div>
    </>
  );
}

export function FacesLegend(): JSX.Element | null {
  if (!summary.value) {
    return null;
  }
  const { subject, blank, hasOutliers, hasNonFinite } = summary.value;
  const { palette } = look.value;
  return (
    <div class="faces-legend">
      {subject && <Colors subject={subject} />}
      <div class="faces-keys">
        {subject?.hasRange && <Directions shown={subject.key} />}
        {hasOutliers && (
          <button
            type="button"
            class="heatmap-key"
            aria-pressed={marksOutliers.value}
            data-tip={`The values in view that lie furthest out, in units of their tensor's RMS and beyond ${OUTLIER_SIGMAS} of them. Move closer for more. Click to show or hide the rings (O).`}
            onClick={() => runCommand('faces.toggleOutliers')}
          >
            <span class="ring" style={{ borderColor: cssOf(palette.outlier) }} />
            Outliers{!marksOutliers.value && ', hidden'}
          </button>
        )}
        {hasNonFinite && (
          <span class="heatmap-key" data-tip="A diamond marks a block that holds NaN or Inf.">
            <span class="diamond" style={{ background: cssOf(palette.nonFinite) }} />
            NaN or Inf
          </span>
        )}
        {BLANK_REASONS.filter(({ state }) => blank[state]).map(({ state, words, tip }) => (
          <span key={state} class="heatmap-key" data-tip={tip}>
            {formatPlural(blank[state] ?? 0, 'tensor')} in view{' '}
            {state === 'unreadable' && isPair() ? 'not compared' : words}
          </span>
        ))}
      </div>
    </div>
  );
}
