import type { ComponentChildren, CSSProperties, JSX } from 'preact';
import { directionOf, sidesOfScalar, withSign } from '../../context/change';
import { formatCount, formatValue } from '../../ui/format';
import { Positions } from '../attention/Positions';
import type { Block } from './data/patch';
import { ratioNotes, shareNotes } from './drawing/scene';
import { area, type Point } from './geometry/box';
import { bandsAt } from './geometry/ticks';
import type { Heatmap } from './heatmap';
import type { Hover } from './hover';
import { quoteToken, type Value } from './reading';
import { hasOnlyTiles } from './tiles-only';
import { describeSpan, spanOf } from './tools/regions';

const OFFSET = 14;

interface Room {
  width: number;
  height: number;
}

function placed({ x, y }: Point, room: Room, offset: number, isLeft: boolean, isAbove: boolean): CSSProperties {
  return {
    ...(isLeft ? { right: `${room.width - x + offset}px` } : { left: `${x + offset}px` }),
    ...(isAbove ? { bottom: `${room.height - y + offset}px` } : { top: `${y + offset}px` }),
  };
}

/** Places a label beside a point, on whichever side has more room. */
export function besides(point: Point, room: Room, offset: number): CSSProperties {
  return placed(point, room, offset, point.x >= room.width * 0.6, point.y >= room.height * 0.7);
}

/** One of three pictures is too small for a label, which therefore reaches over its neighbours and not out of the view. */
function towardsOthers(heatmap: Heatmap, point: Point, plot: Room): CSSProperties {
  const isLast = heatmap.letter === 'Δ';
  const isRow = heatmap.sharedAxis === 'rows';
  const isLeft = isRow ? isLast : point.x >= plot.width * 0.6;
  const isAbove = isRow ? point.y >= plot.height * 0.7 : isLast;
  return placed(point, plot, OFFSET, isLeft, isAbove);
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
  const style = heatmap.isBesideOthers.value ? towardsOthers(heatmap, point, plot) : besides(point, plot, OFFSET);
  return (
    <div class="readout-card heatmap-readout" style={style}>
      {children}
    </div>
  );
}

/** A value with its index and its token, and beneath it what the picture shows in its place. */
export function ValueLine({ value: { scalar, token } }: { value: Value }): JSX.Element {
  const sides = sidesOfScalar(scalar);
  return (
    <div>
      <p class="mono">
        <span class="muted">[{scalar.index.join(', ')}]</span> {sides && <span class="muted">Δ </span>}
        {scalar.masked && <strong>masked </strong>}
        {scalar.masked ? (
          <span class="muted">stored as {scalar.text}</span>
        ) : (
          <strong class={sides && directionOf(scalar.text)}>{sides ? withSign(scalar.text) : scalar.text}</strong>
        )}
        {token && <span class="heatmap-token"> {quoteToken(token)}</span>}
      </p>
      <Positions scalar={scalar} />
      {[sides?.a, sides?.b].map(
        (side) =>
          side && (
            <p key={side.label} class="mono">
              <span class="muted">{side.label}</span> {side.text}
            </p>
          ),
      )}
      {scalar.shown && (
        <p>
          <span class="muted">{scalar.shown.label}</span> <strong class="mono">{scalar.shown.text}</strong>
        </p>
      )}
    </div>
  );
}

export function BlockFigures({
  block,
  isVector,
  letter,
}: {
  block: Block;
  isVector: boolean;
  letter?: string;
}): JSX.Element {
  const rows = describeSpan('row', spanOf(block.cells, 'rows'));
  const cols = describeSpan(isVector ? 'value' : 'column', spanOf(block.cells, 'cols'));
  const finite = { RMS: block.rms, Mean: block.mean, Extreme: block.extreme };
  const figures = Object.entries(block.nonFinite < area(block.cells) ? finite : {});
  return (
    <section>
      <p class="muted">
        Block{letter && ` of ${letter}`}: {isVector ? cols : `${rows}, ${cols}`}
      </p>
      <dl>
        {figures.map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="mono">{formatValue(value)}</dd>
          </div>
        ))}
        {Boolean(block.masked) && (
          <div>
            <dt>Masked</dt>
            <dd class="mono">{block.masked === area(block.cells) ? 'all' : formatCount(block.masked ?? 0)}</dd>
          </div>
        )}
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
  const tile = hasOnlyTiles(heatmap.subject.tensor) && hover.target.value?.block;
  if (point && scene && tile) {
    return (
      <ReadoutBox heatmap={heatmap} point={point}>
        <BlockFigures block={tile} isVector={scene.view.rows.cells === 1} />
      </ReadoutBox>
    );
  }
  if (!point || !reading || !scene) {
    return null;
  }
  const { scalar, block, mark } = reading;
  const notes = [
    ...(mark?.kind === 'outlier' ? ['outlier'] : []),
    ...bandsAt(heatmap.sides.rows.bands, scalar.cell.row),
    ...bandsAt(heatmap.sides.cols.bands, scalar.cell.col),
    ...shareNotes(scene, scalar.cell),
    ...ratioNotes(scene, scalar.cell),
  ];
  return (
    <ReadoutBox heatmap={heatmap} point={point}>
      <ValueLine value={reading} />
      {notes.length > 0 && <p class="muted">{notes.join(' · ')}</p>}
      {block && <BlockFigures block={block} letter={heatmap.letter} isVector={scene.view.rows.cells === 1} />}
    </ReadoutBox>
  );
}
