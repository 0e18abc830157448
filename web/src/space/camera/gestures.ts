import { clamp } from '../../ui/clamp';
import { capturePointer } from '../../ui/pointer';
import { distance } from '../../views/heatmap/geometry/box';
import type { Pixel } from '../geometry';
import type { Pilot } from './pilot';

/** A press that moves fewer pixels is a click. */
const CLICK_SLACK = 4;
const RADIANS_PER_PIXEL = 0.006;
const PIXELS_PER_LINE = 32;
/** The wheel's travel that doubles the distance. A pinch on a touchpad reports far less. */
const WHEEL_DOUBLING = 300;
const PINCH_DOUBLING = 60;

interface Pointing {
  /** The pixel is absent when the pointer has left, or drags. */
  hover(pixel: Pixel | undefined): void;
  click(pixel: Pixel, event: MouseEvent): void;
  doubleClick(pixel: Pixel): void;
}

/** Turns the mouse, the wheel and fingers into moves of the camera, until the signal ends. */
export function listenForGestures(element: HTMLElement, pilot: Pilot, pointing: Pointing, signal: AbortSignal): void {
  const pointers = new Map<number, Pixel>();
  let press: { at: Pixel; pans: boolean; drags: boolean } | undefined;

  const pixelOf = ({ clientX, clientY }: MouseEvent): Pixel => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  const down = (event: PointerEvent): void => {
    capturePointer(element, event);
    pointers.set(event.pointerId, pixelOf(event));
    press = { at: pixelOf(event), pans: event.button !== 0 || event.shiftKey, drags: pointers.size > 1 };
  };

  const move = (event: PointerEvent): void => {
    const now = pixelOf(event);
    const last = pointers.get(event.pointerId);
    if (!press || !last) {
      pointing.hover(now);
      return;
    }
    if (!press.drags) {
      if (distance(now, press.at) < CLICK_SLACK) {
        return;
      }
      press.drags = true;
      pointing.hover(undefined);
      if (press.pans) {
        pilot.grip(press.at);
      }
    }
    pointers.set(event.pointerId, now);
    const by = { x: now.x - last.x, y: now.y - last.y };
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      pilot.pan({ x: by.x / 2, y: by.y / 2 });
      pilot.zoom((distance(last, other) || 1) / (distance(now, other) || 1), {
        x: (now.x + other.x) / 2,
        y: (now.y + other.y) / 2,
      });
    } else if (press.pans) {
      pilot.pan(by);
    } else {
      pilot.orbit(-by.x * RADIANS_PER_PIXEL, by.y * RADIANS_PER_PIXEL);
    }
  };

  const up = (event: PointerEvent): void => {
    const wasDown = pointers.delete(event.pointerId);
    if (wasDown && event.type === 'pointerup' && event.button === 0 && press?.drags === false) {
      pointing.click(pixelOf(event), event);
    }
    if (pointers.size === 0) {
      press = undefined;
    }
  };

  const wheel = (event: WheelEvent): void => {
    event.preventDefault();
    const travel = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    pilot.zoom(2 ** clamp(travel / (event.ctrlKey ? PINCH_DOUBLING : WHEEL_DOUBLING), -2, 2), pixelOf(event));
  };

  element.addEventListener('pointerdown', down, { signal });
  element.addEventListener('pointermove', move, { signal });
  element.addEventListener('pointerup', up, { signal });
  element.addEventListener('pointercancel', up, { signal });
  element.addEventListener('pointerleave', () => pointing.hover(undefined), { signal });
  element.addEventListener('dblclick', (event) => pointing.doubleClick(pixelOf(event)), { signal });
  element.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
  element.addEventListener('wheel', wheel, { signal, passive: false });
}
