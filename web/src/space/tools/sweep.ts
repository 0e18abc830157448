// The drag of the box and the lasso.
import type { Signal } from '@preact/signals';
import { inspection } from '../../context';
import { expressionOf } from '../../context/spot';
import type { Pixel } from '../geometry';
import { changeFor, regionBetween, selectEnclosed } from './choose';
import { rectangleOf } from './outline';
import { tool } from './tool';
import type { Viewport } from './viewport';

/** A pointer that moves less has clicked. */
const leastDrag = 4;

function distance(from: Pixel, to: Pixel): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** A view may draw expressions of its own making, and selecting one of those would leave the view. */
function isSelectable(address: string): boolean {
  return expressionOf(address) === undefined || address === inspection.detail.value?.node.address;
}

function finish(viewport: Viewport, start: Pixel, end: Pixel, outline: readonly Pixel[], event: PointerEvent): void {
  const frame = viewport.frame();
  const change = changeFor(event);
  const first = viewport.pick(start.x, start.y);
  if (outline.length === 0) {
    viewport.click(start, event);
    return;
  }
  const region = tool.value === 'box' && change === 'replace' && regionBetween(first, viewport.pick(end.x, end.y));
  if (first && region && isSelectable(first.address)) {
    void inspection.selectWithin(first.address, { region });
  } else if (frame) {
    selectEnclosed(outline, frame, change);
  }
}

/** Takes left drags from the camera while either tool is held, until the function that it returns is called. */
export function takeSweeps(viewport: Viewport, outline: Signal<readonly Pixel[]>): () => void {
  const { element } = viewport;
  const lifetime = new AbortController();
  const pixelOf = ({ clientX, clientY }: PointerEvent): Pixel => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  const begin = (down: PointerEvent): void => {
    if (down.button !== 0 || (tool.value !== 'box' && tool.value !== 'lasso')) {
      return;
    }
    down.stopImmediatePropagation();
    const start = pixelOf(down);
    const drag = new AbortController();
    const options = { capture: true, signal: AbortSignal.any([drag.signal, lifetime.signal]) };
    const stop = (event: Event): void => {
      event.stopImmediatePropagation();
      drag.abort();
      outline.value = [];
    };
    const move = (event: PointerEvent): void => {
      const at = pixelOf(event);
      const drawn = outline.value;
      if (tool.value === 'box' && (drawn.length > 0 || distance(start, at) >= leastDrag)) {
        outline.value = rectangleOf(start, at);
      } else if (distance(drawn.at(-1) ?? start, at) >= leastDrag) {
        outline.value = [...(drawn.length > 0 ? drawn : [start]), at];
      }
    };
    const end = (event: PointerEvent): void => {
      const drawn = outline.value;
      stop(event);
      finish(viewport, start, pixelOf(event), drawn, event);
    };
    addEventListener('pointermove', move, options);
    addEventListener('pointerup', end, options);
    addEventListener('pointercancel', stop, options);
    addEventListener('keydown', (event) => event.key === 'Escape' && stop(event), options);
  };

  element.addEventListener('pointerdown', begin, { capture: true, signal: lifetime.signal });
  return () => lifetime.abort();
}
