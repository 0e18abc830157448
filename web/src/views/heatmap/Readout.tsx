import type { ComponentChildren, CSSProperties, JSX } from 'preact';
import { formatCount, formatValue } from '../../ui/format';
import type { Block } from './data/patch';
import { shareNotes } from './drawing/scene';
import { area, type Point } from './geometry/box';
import { bandsAt } from './geometry/ticks';
import type { Heatmap } from './heatmap';
import type { Hover } from './hover';
import { quoteToken, type Value } from './reading';
import { describeSpan, spanOf } from './tools/regions';

const OFFSET = 14;

/** Places a label beside a point, on whichever side has more room. */
export function besides({ x, y }: Point, room: { width: number; height: number }, offset: number): CSSProperties {
  return {
    ...(x < room.width * 0.6 ? { left: `${x + offset}px` } : { right: `${room.width - x + offset}px` }),
    ...(y < room.height * 0.7 ? { top: `${y + offset}px` } : { bottom: `${room.height - y + offset}px` }),
  };
}

interface ReadoutBoxProps {
  heatmap: Heatmap;
  point: Point;
  children: ComponentChildren;
}

export function ReadoutBox({ heatmap, point, children }: ReadoutBoxProps): JSX.Element {
  const { top, left, bottom, right } = heatmap.gutters;
  const { width, height } = heatmap.room.value;
  const plot = { width: width - left - right, height: height - top - bottom };
  return (
    <div class="heatmap-readout" style={besides(point, plot, OFFSET)}>
      {children}
    </div>
  );
}

/** A value with its index and its token, and beneath it what the picture shows in its place. */
export function ValueLine({ value: { scalar, token } }: { value: Value }): JSX.Element {
  return (
    <div>
      <p class="mono">
        <span class="muted">[{scalar.index.join(', ')}]</span> <strong>{scalar.text}</strong>
        {token && <span class="heatmap-token"> {quoteToken(token)}</span>}
      </p>
      {scalar.shown && (
        <p>
          <span class="muted">{scalar.shown.label}</span> <strong class="mono">{scalar.shown.text}</strong>
        </p>
      )}
    </div>
  );
}

function BlockFigures({ block, isVector }: { block: Block; isVector: boolean }): JSX.Element {
  const rows = describeSpan('row', spanOf(block.cells, 'rows'));
  const cols = describeSpan(isVector ? 'value' : 'column', spanOf(block.cells, 'cols'));
  const finite = { RMS: block.rms, Mean: block.mean, Extreme: block.extreme };
  const figures = Object.entries(block.nonFinite < area(block.cells) ? finite : {});
  return (
    <section>
      <p class="muted">Block: {isVector ? cols : `${rows}, ${cols}`}</p>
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

/** The value under the pointer, beside the pointer. */
export function Readout({ heatmap, hover }: { heatmap: Heatmap; hover: Hover }): JSX.Element | null {
  const point = hover.point.value;
  const reading = hover.reading.value;
  const scene = heatmap.scene.value;
  if (!point || !reading || !scene) {
    return null;
  }
  const { scalar, block, mark } = reading;
  const notes = [
    ...(mark?.kind === 'outlier' ? ['outlier'] : []),
    ...bandsAt(heatmap.sides.rows.bands, scalar.cell.row),
    ...bandsAt(heatmap.sides.cols.bands, scalar.cell.col),
    ...shareNotes(scene, scalar.cell),
  ];
  return (
    <ReadoutBox heatmap={heatmap} point={point}>
      <ValueLine value={reading} />
      {notes.length > 0 && <p class="muted">{notes.join(' · ')}</p>}
      {block && <BlockFigures block={block} isVector={scene.view.rows.cells === 1} />}
    </ReadoutBox>
  );
}
