import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { capturePointer } from '../../../ui/pointer';
import { patchId } from '../data/patch';
import { centreOn, FITTED, type Stage, type Viewport, viewportOf, visibleBox } from '../geometry/camera';
import { levelsOf, mosaicOf } from '../geometry/levels';
import { look } from '../geometry/screen';
import type { Heatmap } from '../heatmap';
import { shadeThumbnail, thumbnailSize, thumbnailValues } from './thumbnail';

interface MinimapProps {
  heatmap: Heatmap;
  stage: Stage;
  view: Viewport;
}

/** The whole matrix with the view's frame on it. A click or a drag moves the view there. */
export function Minimap({ heatmap, stage, view }: MinimapProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const source = heatmap.source.value;
  const whole = viewportOf(FITTED, stage);
  const levels = levelsOf(whole, heatmap.subject.tensor.indexLevel);
  const { layers } = mosaicOf(whole, levels, source.atHand.value);
  const size = thumbnailSize(stage);
  const { palette } = look.value;
  const tone = heatmap.showsChange.value ? 'change' : undefined;

  useLayoutEffect(() => {
    const image = shadeThumbnail(thumbnailValues(layers, stage, size), size, palette, tone);
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [source, palette, tone, size.rows, size.cols, layers.map(({ patch }) => patchId(patch)).join()]);

  const { top, left, bottom, right } = visibleBox(view);
  // The matrix's last corner cannot be dragged out from under the minimap, which gives way unless it is held.
  const [heldAside, setHeldAside] = useState<boolean>();
  const isAside = heldAside ?? (stage.rows > 1 && stage.rows - bottom < 1 && stage.cols - right < 1);

  const steer = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    if (event.buttons === 1) {
      capturePointer(event.currentTarget, event);
      setHeldAside(isAside);
      const { x, y, width, height } = event.currentTarget.getBoundingClientRect();
      const row = ((event.clientY - y) / height) * stage.rows;
      const col = ((event.clientX - x) / width) * stage.cols;
      heatmap.steering.moveCamera((camera) => centreOn(camera, stage, { row, col }));
    }
  };

  const percent = (cells: number, all: number) => `${(100 * cells) / all}%`;
  const frame = {
    top: percent((top + bottom) / 2, stage.rows),
    left: percent((left + right) / 2, stage.cols),
    height: percent(bottom - top, stage.rows),
    width: percent(right - left, stage.cols),
  };
  return (
    <div
      class={isAside ? 'heatmap-minimap aside' : 'heatmap-minimap'}
      role="img"
      aria-label="Minimap"
      data-tip="The RMS of the whole matrix. Drag to move the view."
      onPointerDown={steer}
      onPointerMove={steer}
      onPointerLeave={() => setHeldAside(undefined)}
    >
      <canvas ref={canvas} width={size.cols} height={size.rows} />
      <span style={frame} />
    </div>
  );
}
