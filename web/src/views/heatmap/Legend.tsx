import type { JSX } from 'preact';
import type { Layout } from '../../api/types';
import { runCommand } from '../../commands';
import { inspection } from '../../context';
import { formatCount, formatPlural, formatRatio, formatShare, formatValue } from '../../ui/format';
import { MaskKey } from '../attention/MaskKey';
import { cssOf, type Palette } from './color/colors';
import { type Coloring, legendTicks, rampOf, shareOf, zeroOf } from './color/scale';
import { blockSize, CELL_LEVELS, sameLevels } from './data/patch';
import { countOf, nonFiniteCounts } from './data/summary';
import type { Key } from './drawing/scene';
import { look } from './geometry/screen';
import type { Heatmap } from './heatmap';
import { RangeMenu } from './RangeMenu';
import { marksOutliers } from './settings';

export const SCALE_WORDS = { linear: '', log: ', log scale', symlog: ', symmetric log scale' };

/** Says what a colour stands for, such as "RMS of 64 × 1 values". */
export function captionOf({ shading, coloring, levels, label }: Key, layout: Layout): string {
  const block = blockSize(levels);
  const rows = Math.min(block.rows, layout.rows);
  const cols = Math.min(block.cols, layout.cols);
  const figure =
    rows * cols === 1 ? shading.ofCell : `${shading.ofBlock} of ${formatCount(rows)} × ${formatCount(cols)} values`;
  const unsigned = shading.kind === 'signed' && coloring.magnitudes ? ', without sign' : '';
  return `${label ? `${label}: ` : ''}${figure}${unsigned}${SCALE_WORDS[coloring.scale]}`;
}

function gradientOf(coloring: Coloring, palette: Palette): string {
  const ramp = rampOf(coloring, palette);
  const stops = ramp.map((color, k) => ({ color, at: k / (ramp.length - 1) }));
  if (coloring.ramp === 'signed' && coloring.scale === 'log') {
    const edges = [shareOf(coloring, -coloring.low), shareOf(coloring, coloring.low)];
    const isInGap = ({ at }: { at: number }) => Math.min(...edges) < at && at < Math.max(...edges);
    const gap = edges.map((at) => ({ color: zeroOf(coloring, palette), at }));
    stops.splice(stops.findIndex(isInGap), stops.filter(isInGap).length, ...gap);
  }
  return `linear-gradient(to right, ${stops.map(({ color, at }) => `${cssOf(color)} ${100 * at}%`).join(', ')})`;
}

/** Leaning sizes have three stripes: for a block that rose, one that went both ways, and one that fell. */
function backgroundOf(coloring: Coloring, palette: Palette): string {
  if (coloring.tone !== 'leaning') {
    return gradientOf(coloring, palette);
  }
  const middle = palette.change.length >> 1;
  const stripes = [palette.change.slice(middle), palette.changeSize, palette.change.slice(0, middle + 1).toReversed()];
  const gradients = stripes.map((stops) => `linear-gradient(to right, ${stops.map(cssOf).join(', ')})`);
  return gradients.map((gradient, k) => `${gradient} 0 ${50 * k}% / 100% 34% no-repeat`).join(', ');
}

/** Ends beyond which a figure may lie say so. */
function tickText({ shading, coloring }: Key, tick: number, isFirst: boolean, isLast: boolean): string {
  const isShare = shading.kind === 'share';
  const plain = shading.isRelative ? formatRatio(tick) : formatValue(tick);
  const text = isShare ? formatShare(Math.min(tick, 1)) : plain;
  if (isFirst && !(coloring.magnitudes && tick === 0)) {
    return `≤${text}`;
  }
  return isLast && !((isShare || shading.isProbability) && tick >= 1) ? `≥${text}` : text;
}

export function Ramp({ shown, hasZeros }: { shown: Key; hasZeros: boolean }): JSX.Element {
  const { coloring } = shown;
  const { palette } = look.value;
  const ticks = legendTicks(coloring);
  return (
    <>
      {coloring.scale === 'log' && coloring.ramp === 'magnitude' && hasZeros && (
        <div class="heatmap-scale zero" data-tip="Nothing but exact zeros">
          <div class="ramp" style={{ background: cssOf(zeroOf(coloring, palette)) }} />
          <span class="tick">0</span>
        </div>
      )}
      <div
        class="heatmap-scale"
        data-tip="Blocks beyond the range take the colours at its ends. An automatic range leaves out the most extreme blocks, and each level of zoom has its own."
      >
        <div class={`ramp ${coloring.tone ?? ''}`} style={{ background: backgroundOf(coloring, palette) }} />
        {ticks.map((tick, k) => (
          <span key={tick} class="tick" style={{ left: `${100 * shareOf(coloring, tick)}%` }}>
            {tickText(shown, tick, k === 0, k === ticks.length - 1)}
          </span>
        ))}
      </div>
    </>
  );
}

/** Says in words what the hues of a change mean. */
export function Directions({ shown: { coloring, levels } }: { shown: Key }): JSX.Element | null {
  const isLeaning = coloring.tone === 'leaning';
  if (!isLeaning && !(coloring.tone && coloring.ramp === 'signed')) {
    return null;
  }
  const isMixed = isLeaning && !sameLevels(levels, CELL_LEVELS);
  const tip = 'Dark is unchanged. A block is as colourful as its values agree on a direction, so noise is grey.';
  return (
    <span class="heatmap-directions clipped muted" data-tip={isMixed ? tip : 'Dark is unchanged.'}>
      <span class="change-up">up</span> · {isMixed && 'both ways · '}
      <span class="change-down">down</span>
    </span>
  );
}

function BrushKey({ heatmap }: { heatmap: Heatmap }): JSX.Element | null {
  const brush = inspection.brush.value;
  const light = heatmap.scene.value?.light;
  if (!brush || !light) {
    return null;
  }
  const { low, high, magnitudes } = brush;
  const letter = heatmap.subject.tensor.change ? 'Δ' : 'w';
  const brightness = `A block is lit if any of its stored values lies in the brush, and brightest from ${formatShare(light.full)} of them.`;
  return (
    <button
      type="button"
      class="heatmap-key"
      data-tip={`${brightness} Click to drop the brush.`}
      onClick={() => runCommand('heatmap.dropBrush')}
    >
      <span class="light" />
      {formatValue(low)} ≤ {magnitudes ? `|${letter}|` : letter} ≤ {formatValue(high)} ✕
    </button>
  );
}

function MarkKeys({ heatmap }: { heatmap: Heatmap }): JSX.Element | null {
  const summary = heatmap.summary.value;
  if (!summary) {
    return null;
  }
  const { outliers = 0, outlierThreshold = 0 } = summary.distribution ?? {};
  const { nans, infs } = nonFiniteCounts(summary.figures);
  const nonFinite = [nans > 0 && `${formatCount(nans)} NaN`, infs > 0 && `${formatCount(infs)} Inf`].filter(Boolean);
  const fresh = heatmap.subject.tensor.change && countOf(summary.figures, 'new_nonfinite');
  return (
    <div class="heatmap-keys">
      {heatmap.outliers.value && (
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
          {fresh === undefined
            ? nonFinite.join(', ')
            : `${formatCount(nans + infs)} NaN or Inf, ${formatCount(fresh)} new in B`}
        </span>
      )}
    </div>
  );
}

/** Where nothing changed, a range would be numbers that stand for nothing. */
function UnchangedKey({ shown }: { shown: Key }): JSX.Element {
  return (
    <>
      <div class="heatmap-scale zero">
        <div class="ramp" style={{ background: cssOf(zeroOf(shown.coloring, look.value.palette)) }} />
        <span class="tick">0</span>
      </div>
      <div class="heatmap-meaning">
        <span class="heatmap-caption clipped">Δ = B − A: no finite value changed</span>
      </div>
    </>
  );
}

export function Legend({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const key = heatmap.key.value;
  const figures = heatmap.figures.value;
  const hasZeros = key?.shading.kind === 'share' || (figures !== undefined && countOf(figures, 'zero_count') > 0);
  const isUnchanged = heatmap.showsChange.value && figures !== undefined && countOf(figures, 'absmax') === 0;
  return (
    <div class="heatmap-legend">
      {key && isUnchanged && <UnchangedKey shown={key} />}
      {key && !isUnchanged && (
        <>
          <Ramp shown={key} hasZeros={hasZeros} />
          <div class="heatmap-meaning">
            <span class="heatmap-caption clipped">{captionOf(key, heatmap.subject.tensor.layout)}</span>
            <div>
              {!heatmap.choice.mode.value.coloring && <RangeMenu shown={key} />}
              <Directions shown={key} />
              {heatmap.isSharpening.value && <span class="heatmap-progress muted">Sharpening…</span>}
            </div>
          </div>
        </>
      )}
      {key && heatmap.subject.tensor.attention?.hasMask && <MaskKey />}
      {!heatmap.multiples.value && (
        <>
          <BrushKey heatmap={heatmap} />
          <MarkKeys heatmap={heatmap} />
        </>
      )}
    </div>
  );
}

/** The range that A and B share. */
export function SidesLegend({ picture }: { picture: Heatmap }): JSX.Element {
  const key = picture.key.value;
  return (
    <div class="heatmap-legend of-sides">
      {key && (
        <>
          <Ramp shown={key} hasZeros />
          <div class="heatmap-meaning">
            <span class="clipped">{captionOf({ ...key, label: 'A and B' }, picture.subject.tensor.layout)}</span>
            <span class="clipped muted">One range for both</span>
          </div>
        </>
      )}
    </div>
  );
}
