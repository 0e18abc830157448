import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import type { Cell, Scalar } from '../../api/types';
import { inspection } from '../../context';
import { cursorOf } from '../../context/cursor';
import { clamp } from '../../ui/clamp';
import { ProblemState } from '../../ui/states';
import { hatchingOf } from '../attention/MaskKey';
import { type Palette, rgbOf } from './color/colors';
import { shadeOf } from './color/scale';
import { blockNumber, blockOf, Channel, figureOf, type Patch, veilOf } from './data/patch';
import type { Key } from './drawing/scene';
import { area, cellBox, contains, type Point } from './geometry/box';
import type { Gallery, Panel } from './geometry/gallery';
import { look } from './geometry/screen';
import type { Heatmap } from './heatmap';
import type { Multiples } from './multiples';

function imageOf(gallery: Gallery, panel: Panel, patches: readonly Patch[], key: Key, palette: Palette): ImageData {
  /** Hatching is finer than dots may be, so it lies behind them and shows through those that are masked. */
  function colorAt(dot: Point): number[] | undefined {
    const place = panel.placeAt(dot);
    const patch = place && patches.find(({ cells }) => contains(cells, cellBox(place)));
    if (!place || !patch) {
      return undefined;
    }
    const block = blockNumber(patch, place);
    if (figureOf(patch, block, Channel.nonFinite) > 0) {
      return [...rgbOf(palette.nonFinite), 255];
    }
    const veil = patch.masked?.[block] ? veilOf(patch, block, area(blockOf(patch, block).cells)) : 0;
    return [...shadeOf(key.coloring, palette, patch, block, key.shading.channel), 255 * (1 - veil)];
  }

  const image = new ImageData(gallery.width, gallery.height);
  for (let y = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const color = colorAt({ x, y });
      if (color) {
        image.data.set(color, 4 * (y * image.width + x));
      }
    }
  }
  return image;
}

interface PanelProps {
  multiples: Multiples;
  panel: Panel;
  isSelected: boolean;
  /** They take the place of its label. */
  children?: ComponentChildren;
  onPoint(cell: Cell | undefined, event: MouseEvent): void;
  onOpen(cell: Cell | undefined): void;
}

export function PanelButton({ multiples, panel, isSelected, children, onPoint, onOpen }: PanelProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height, aspect } = multiples.gallery;
  const patches = multiples.patchesOf(panel);
  const key = multiples.key.value;
  const { palette } = look.value;
  const background = patches?.[0]?.masked ? hatchingOf(palette) : '';

  // Every patch that arrives makes a new key, but seldom other colours.
  useLayoutEffect(() => {
    const image =
      patches && key ? imageOf(multiples.gallery, panel, patches, key, palette) : new ImageData(width, height);
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [panel, patches?.[0], key?.shading, JSON.stringify(key?.coloring), palette]);

  function cellAt({ target, offsetX, offsetY }: MouseEvent): Cell | undefined {
    if (!(target instanceof HTMLCanvasElement)) {
      return undefined;
    }
    const x = clamp(Math.floor((offsetX * width) / target.clientWidth), 0, width - 1);
    const y = clamp(Math.floor((offsetY * height) / target.clientHeight), 0, height - 1);
    const place = panel.placeAt({ x, y });
    return place && { matrix: panel.matrix, ...place };
  }

  return (
    <button
      type="button"
      aria-current={isSelected}
      onPointerMove={(event) => onPoint(cellAt(event), event)}
      onPointerLeave={(event) => onPoint(undefined, event)}
      onClick={(event) => onOpen(cellAt(event))}
    >
      {children ?? panel.label}
      <canvas ref={canvas} width={width} height={height} style={{ aspectRatio: aspect, background }} />
    </button>
  );
}

/** Shows the stored value of a cell in the status bar, and gives it. */
export function useCursor({ subject: { api, address } }: Heatmap, cell: Cell | undefined): Scalar | undefined {
  const { value } = useAnswer([address, JSON.stringify(cell)], cell && ((signal) => api.scalar(address, cell, signal)));
  useLayoutEffect(() => {
    inspection.cursor.value = value && cursorOf(value);
    return () => {
      inspection.cursor.value = undefined;
    };
  }, [value]);
  return value;
}

/** Few panels may be large, and wide ones need the room. */
function leastWidthOf({ count, aspect }: Gallery): number {
  return (count <= 6 ? 180 : 96) * Math.sqrt(clamp(aspect, 1, 3));
}

/** The small multiples. A click opens a panel in the heatmap. */
export function Panels({ heatmap, multiples }: { heatmap: Heatmap; multiples: Multiples }): JSX.Element {
  const [pointed, setPointed] = useState<Cell>();
  useCursor(heatmap, pointed);
  const isStack = heatmap.subject.tensor.layout.matrices > 1;
  const selection = inspection.selection.value;
  const selected = selection.kind === 'cell' ? selection.cell : undefined;
  const rowOf = (panel: Panel) => panel.placeAt({ x: 0, y: 0 })?.row ?? 0;

  function open(panel: Panel, cell: Cell | undefined): void {
    heatmap.steering.openPanel(panel);
    if (!isStack) {
      inspection.selectCell(cell ?? { matrix: 0, row: rowOf(panel), col: 0 });
    }
  }

  if (heatmap.problem.value) {
    return <ProblemState problem={heatmap.problem.value} onRetry={() => heatmap.retry()} />;
  }
  return (
    <div class="heatmap-panels" style={{ '--panel-width': `${leastWidthOf(multiples.gallery)}px` }}>
      {multiples.panels.value.map((panel) => (
        <PanelButton
          key={panel.label}
          multiples={multiples}
          panel={panel}
          isSelected={isStack ? panel.matrix === selected?.matrix : rowOf(panel) === selected?.row}
          onPoint={setPointed}
          onOpen={(cell) => open(panel, cell)}
        />
      ))}
    </div>
  );
}
