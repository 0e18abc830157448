// Labels that stay on a place of the picture while the camera moves.
import type { CSSProperties, JSX } from 'preact';
import { IconButton } from '../../../ui/Icon';
import { area, type Box, cellBox, intersect, middle, type Point } from '../geometry/box';
import { cellAt, pixelBox, pointAt, type Viewport, visibleBox } from '../geometry/camera';
import { isShown } from '../overlays/settings';
import { besides, ValueLine } from '../Readout';
import { describeMeasurement } from './measurement';
import { formatCell, type Pin } from './pins';
import { describeBox, shapeOf } from './regions';
import type { Toolkit } from './toolkit';

interface TagsProps {
  kit: Toolkit;
  view: Viewport;
}

function placeAt(view: Viewport, point: Point, offset: number): CSSProperties {
  return besides(point, { width: view.cols.pixels, height: view.rows.pixels }, offset);
}

function PinTag({ kit, view, pin }: TagsProps & { pin: Pin }): JSX.Element | null {
  const point = pointAt(view, middle(cellBox(pin.cell)));
  if (!cellAt(view, point)) {
    return null;
  }
  // The ring of a large cell clears the number that is printed there.
  const size = Math.max(Math.min(view.rows.scale, view.cols.scale) * 0.9, 9);
  const ring = { left: `${point.x}px`, top: `${point.y}px`, width: `${size}px`, height: `${size}px` };
  return (
    <>
      <span class="heatmap-pin-ring" style={ring} />
      <div class="heatmap-tag heatmap-pin" style={placeAt(view, point, size / 2)}>
        <ValueLine value={pin.value} />
        <IconButton icon="close" label="Remove the probe" onClick={() => kit.pins.toggle(pin.cell)} />
      </div>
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
      {kit.pins.shown.value.map((pin) => (
        <PinTag key={formatCell(pin.cell)} kit={kit} view={view} pin={pin} />
      ))}
      {labelled && <BoxTag view={view} cells={labelled} lines={[shapeOf(labelled), describeBox(labelled, layout)]} />}
      {measured && <BoxTag view={view} cells={measured} lines={describeMeasurement(measured, layout, sides)} />}
    </>
  );
}
