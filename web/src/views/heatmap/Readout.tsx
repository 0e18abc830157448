import type { JSX } from 'preact';
import { formatCount, formatValue } from '../../ui/format';
import { area } from './box';
import type { Heatmap } from './heatmap';
import type { Block } from './patch';
import type { Probe } from './probe';
import { bandsAt } from './ticks';

const OFFSET = 14;

function span(noun: string, start: number, end: number): string {
  return end - start === 1 ? `${noun} ${formatCount(start)}` : `${noun}s ${formatCount(start)}–${formatCount(end - 1)}`;
}

function BlockFigures({ block, isVector }: { block: Block; isVector: boolean }): JSX.Element {
  const { top, left, bottom, right } = block.cells;
  const extent = isVector ? span('value', left, right) : `${span('row', top, bottom)}, ${span('column', left, right)}`;
  const finite = { RMS: block.rms, Mean: block.mean, Extreme: block.extreme };
  const figures = Object.entries(block.nonFinite < area(block.cells) ? finite : {});
  return (
    <section>
      <p class="muted">Block: {extent}</p>
      <dl>
        {figures.map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="mono">{formatValue(value)}</dd>
          </div>
        ))}
        {block.nonFinite > 0 && (
          <div>
            <dt>NaN or Inf</dt>
            <dd class="mono">{formatCount(block.nonFinite)}</dd>
          </div>
        )}
      </dl>
    </section>
  );
}

/** The value under the pointer, beside the pointer, on whichever side has more room. */
export function Readout({ heatmap, probe }: { heatmap: Heatmap; probe: Probe }): JSX.Element | null {
  const point = probe.point.value;
  const reading = probe.reading.value;
  const stage = heatmap.stage.value;
  if (!point || !reading || !stage) {
    return null;
  }
  const { scalar, block, mark } = reading;
  const { rows, cols } = heatmap.sides;
  const bands = [...bandsAt(rows.bands, scalar.cell.row), ...bandsAt(cols.bands, scalar.cell.col)];
  const notes = mark?.kind === 'outlier' ? ['outlier', ...bands] : bands;
  const { x, y } = point;
  const height = heatmap.chart.value?.bottom ?? stage.height;
  const style = {
    ...(x < stage.width * 0.6 ? { left: `${x + OFFSET}px` } : { right: `${stage.width - x + OFFSET}px` }),
    ...(y < height * 0.7 ? { top: `${y + OFFSET}px` } : { bottom: `${height - y + OFFSET}px` }),
  };
  return (
    <div class="heatmap-readout" style={style}>
      <p class="mono">
        <span class="muted">[{scalar.index.join(', ')}]</span> <strong>{scalar.text}</strong>
      </p>
      {notes.length > 0 && <p class="muted">{notes.join(' · ')}</p>}
      {block && <BlockFigures block={block} isVector={stage.rows === 1} />}
    </div>
  );
}
