import type { JSX } from 'preact';
import { runCommand } from '../../commands';
import { formatCount, formatPlural, formatValue } from '../../ui/format';
import { cssOf } from './colors';
import type { Heatmap } from './heatmap';
import { blockSize } from './patch';
import type { Scene } from './scene';
import { look } from './screen';
import { marksOutliers } from './settings';
import { legendTicks, shareOf } from './shading';
import { countOf, nonFiniteCounts } from './summary';

/** Says what a colour stands for, such as "RMS of 64 × 1 values". */
function captionOf({ shading, levels, view }: Scene): string {
  const block = blockSize(levels);
  const rows = Math.min(block.rows, view.rows.cells);
  const cols = Math.min(block.cols, view.cols.cells);
  const caption =
    rows * cols === 1 ? shading.ofCell : `${shading.ofBlock} of ${formatCount(rows)} × ${formatCount(cols)} values`;
  return shading.ramp === 'magnitude' ? `${caption}, log scale` : caption;
}

const TICK_PREFIXES = ['≤', '', '≥'];

function Scale({ scene, hasZeros }: { scene: Scene; hasZeros: boolean }): JSX.Element {
  const { shading, range } = scene;
  const stops = look.value.palette[shading.ramp].map(cssOf).join(', ');
  return (
    <>
      {shading.ramp === 'magnitude' && hasZeros && (
        <div class="heatmap-scale zero" data-tip="Nothing but exact zeros">
          <div class="ramp" style={{ background: cssOf(look.value.palette.zero) }} />
          <span class="tick">0</span>
        </div>
      )}
      <div
        class="heatmap-scale"
        data-tip="The range leaves out the most extreme blocks, which take the colours at its ends. Each level of zoom has its own."
      >
        <div class="ramp" style={{ background: `linear-gradient(to right, ${stops})` }} />
        {legendTicks(shading, range).map((tick, k) => (
          <span key={tick} class="tick" style={{ left: `${100 * shareOf(shading, range, tick)}%` }}>
            {TICK_PREFIXES[k]}
            {formatValue(tick)}
          </span>
        ))}
      </div>
      <span class="heatmap-caption">{captionOf(scene)}</span>
    </>
  );
}

function MarkKeys({ heatmap }: { heatmap: Heatmap }): JSX.Element | null {
  const summary = heatmap.summary.value;
  if (!summary) {
    return null;
  }
  const { outliers, outlierThreshold } = summary.distribution;
  const { nans, infs } = nonFiniteCounts(summary.figures);
  const nonFinite = [nans > 0 && `${formatCount(nans)} NaN`, infs > 0 && `${formatCount(infs)} Inf`].filter(Boolean);
  return (
    <div class="heatmap-keys">
      {outliers > 0 && (
        <button
          type="button"
          class="heatmap-key"
          aria-pressed={marksOutliers.value}
          data-tip="The tensor's few largest magnitudes. The further out a value lies, the larger its ring. Click a ring to select its value. Click here to show or hide the rings (O)."
          onClick={() => runCommand('heatmap.toggleOutliers')}
        >
          <span class="ring" style={{ borderColor: cssOf(look.value.palette.outlier) }} />
          {formatPlural(outliers, 'outlier')} beyond ±{formatValue(outlierThreshold)}
          {!marksOutliers.value && ', hidden'}
        </button>
      )}
      {nonFinite.length > 0 && (
        <span class="heatmap-key" data-tip="A diamond marks NaN or Inf in a block. Click it to select the value.">
          <span class="diamond" style={{ background: cssOf(look.value.palette.nonFinite) }} />
          {nonFinite.join(', ')}
        </span>
      )}
    </div>
  );
}

export function Legend({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const scene = heatmap.scene.value;
  const figures = heatmap.summary.value?.figures;
  const hasZeros = figures !== undefined && countOf(figures, 'zero_count') > 0;
  return (
    <div class="heatmap-legend">
      {scene && scene.layers.length > 0 && <Scale scene={scene} hasZeros={hasZeros} />}
      <MarkKeys heatmap={heatmap} />
    </div>
  );
}
