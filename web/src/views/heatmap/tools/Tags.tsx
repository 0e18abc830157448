// Labels that stay on a place of the picture while the camera moves.
import type { CSSProperties, JSX } from 'preact';
import { sidesOfScalar } from '../../../context/change';
import { IconButton } from '../../../ui/Icon';
import { area, type Box, cellBox, intersect, middle, type Point } from '../geometry/box';
import { cellAt, pixelBox, pointAt, type Viewport, visibleBox } from '../geometry/camera';
import { isShown } from '../overlays/settings';
import { besides, ValueLine } from '../Readout';
import { quoteToken } from '../reading';
import { describeMeasurement } from './measurement';
import { formatCell, type Pin } from './pins';
import { type Anchor, placeTags } from './placing';
import { describeBox, shapeOf } from './regions';
import { activeToolkit, type Toolkit } from './toolkit';

interface TagsProps {
  kit: Toolkit;
  view: Viewport;
}

function placeAt(view: Viewport, point: Point, offset: number): CSSProperties {
  return besides(point, { width: view.cols.pixels, height: view.rows.pixels }, offset);
}

/** A tag's size in pixels, generously, so that it can be placed before it is laid out. */
const TAG = { character: 7, line: 17, frame: 44, border: 6 };

function anchorOf(view: Viewport, { cell, value: { scalar, token } }: Pin): Anchor {
  const { index, text, shown } = scalar;
  const first = `[${index.join(', ')}] ${text} ${token ? quoteToken(token) : ''}`;
  const sides = sidesOfScalar(scalar);
  const others = [sides?.a, sides?.b, shown].flatMap((line) => (line ? `${line.label} ${line.text}` : []));
  const lines = [sides ? `Δ +${first}` : first, ...others];
  return {
    ...pointAt(view, middle(cellBox(cell))),
    // The ring of a large cell clears the number that is printed there.
    radius: Math.max(Math.min(view.rows.scale, view.cols.scale) * 0.45, 4.5),
    width: TAG.frame + TAG.character * Math.max(...lines.map(({ length }) => length)),
    height: TAG.border + TAG.line * lines.length,
  };
}

function PinTag({ kit, view, pin, anchor, box }: TagsProps & { pin: Pin; anchor: Anchor; box: Box }): JSX.Element {
  const { x, y, radius } = anchor;
  const ring = { left: `${x}px`, top: `${y}px`, width: `${2 * radius}px`, height: `${2 * radius}px` };
  // The tag on Δ has the values of A and B too.
  if (kit !== activeToolkit.value) {
    return <span class="heatmap-pin-ring" style={ring} />;
  }
  const isRight = box.left > x;
  const isBelow = box.top > y;
  const across = isRight ? { left: `${box.left}px` } : { right: `${view.cols.pixels - box.right}px` };
  const down = isBelow ? { top: `${box.top}px` } : { bottom: `${view.rows.pixels - box.bottom}px` };
  const [start, end] = isBelow ? [y + radius, box.top] : [box.bottom, y - radius];
  const leader = { left: `${isRight ? box.left : box.right - 1}px`, top: `${start}px`, height: `${end - start}px` };
  return (
    <>
      <span class="heatmap-pin-ring" style={ring} />
      <span class="heatmap-pin-leader" style={leader} />
      <div class="heatmap-tag heatmap-pin" style={{ ...across, ...down }}>
        <ValueLine value={pin.value} />
        <IconButton icon="close" label="Remove the probe" onClick={() => kit.pins.toggle(pin.cell)} />
      </div>
    </>
  );
}

function PinTags({ kit, view }: TagsProps): JSX.Element {
  const pinned = kit.pins.shown.value
    .map((pin) => ({ pin, anchor: anchorOf(view, pin) }))
    .filter(({ anchor }) => cellAt(view, anchor));
  const anchors = pinned.map(({ anchor }) => anchor);
  const boxes = placeTags(anchors, { width: view.cols.pixels, height: view.rows.pixels });
  return (
    <>
      {pinned.map((each, place) => {
        const box = boxes[place];
        return box && <PinTag key={formatCell(each.pin.cell)} kit={kit} view={view} box={box} {...each} />;
      })}
    </>
  );
}

function BoxTag({ view, cells, lines }: { view: Viewport; cells: Box; lines: string[] }): JSX.Element | null {
  const shown = intersect(cells, visibleBox(view));
  if (area(shown) === 0) {
    return null;
  }
  const { right, bottom } = pixelBox(view, shown);
  const [first, ...rest] = lines;
  return (
    <div class="heatmap-tag heatmap-extent" style={placeAt(view, { x: right, y: bottom }, 6)}>
      <p class="mono">{first}</p>
      {rest.map((line) => (
        <p key={line} class="muted">
          {line}
        </p>
      ))}
    </div>
  );
}

export function Tags({ kit, view }: TagsProps): JSX.Element {
  const { sides, subject } = kit.heatmap;
  const { layout } = subject.tensor;
  const measured = kit.measured.value;
  const draft = kit.draft.value?.purpose === 'select' ? kit.draft.value.cells : undefined;
  const labelled = draft ?? (isShown('shape') ? kit.region.value : undefined);
  return (
    <>
      <PinTags kit={kit} view={view} />
      {labelled && <BoxTag view={view} cells={labelled} lines={[shapeOf(labelled), describeBox(labelled, layout)]} />}
      {measured && <BoxTag view={view} cells={measured} lines={describeMeasurement(measured, layout, sides)} />}
    </>
  );
}
