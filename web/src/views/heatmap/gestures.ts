import { clamp } from '../../ui/clamp';
import { capturePointer } from '../../ui/pointer';
import { distance, type Point } from './geometry/box';

/** A drag that does something other than pan. */
export interface Drag {
  move(to: Point): void;
  /** It is not done if Escape, a second finger or the browser broke it off. */
  end(isDone: boolean): void;
}

export interface Gestures {
  /** A drag begins. Without an answer, it pans. */
  grab(from: Point, withShift: boolean): Drag | undefined;
  pan(by: Point): void;
  zoom(factor: number, about: Point): void;
  /** The pointer rests at a point, or has left or begun to drag. */
  hover(point: Point | undefined): void;
  click(point: Point): void;
}

/** A press that wanders no further than this is still a click. */
const CLICK_SLACK = 4;
const DOUBLE_CLICK_ZOOM = 4;
const PIXELS_PER_WHEEL_LINE = 32;

/** Turns mouse, trackpad and touch events on an element into gestures at points of the plot, until the signal aborts. */
export function listenForGestures(
  element: HTMLElement,
  plot: HTMLElement,
  gestures: Gestures,
  signal: AbortSignal,
): void {
  const pressed = new Map<number, Point>();
  let isDragging = false;
  let drag: Drag | undefined;
  /** A click rounds its place to a pixel, which may be many rows from where the pointer showed a value. */
  let pressedAt: Point | undefined;

  function pointOf(event: MouseEvent): Point {
    const bounds = plot.getBoundingClientRect();
    return { x: event.clientX - bounds.left, y: event.clientY - bounds.top };
  }

  function press(event: PointerEvent): void {
    if (event.button <= 1) {
      capturePointer(element, event);
      pressedAt = pointOf(event);
      pressed.set(event.pointerId, pressedAt);
      endDrag(false);
      isDragging = pressed.size > 1;
    }
  }

  function move(event: PointerEvent): void {
    const to = pointOf(event);
    const from = pressed.get(event.pointerId);
    if (!from) {
      gestures.hover(to);
      return;
    }
    if (!isDragging && distance(from, to) > CLICK_SLACK) {
      isDragging = true;
      drag = event.buttons === 1 ? gestures.grab(from, event.shiftKey) : undefined;
    }
    if (!isDragging) {
      return;
    }
    gestures.hover(undefined);
    pressed.set(event.pointerId, to);
    if (drag) {
      drag.move(to);
      return;
    }
    gestures.pan({ x: (to.x - from.x) / pressed.size, y: (to.y - from.y) / pressed.size });
    const other = [...pressed.values()].find((point) => point !== to);
    if (other && distance(from, other) > 0) {
      gestures.zoom(distance(to, other) / distance(from, other), { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
    }
  }

  function endDrag(isDone: boolean): void {
    drag?.end(isDone);
    drag = undefined;
  }

  function release(event: PointerEvent): void {
    pressed.delete(event.pointerId);
    endDrag(event.type === 'pointerup');
  }

  function breakOff(event: KeyboardEvent): void {
    if (drag && event.key === 'Escape') {
      event.preventDefault();
      pressed.clear();
      endDrag(false);
    }
  }

  function click(event: MouseEvent): void {
    // The second click of a double click would select the same cell again.
    if (!isDragging && event.detail <= 1) {
      gestures.click(pressedAt ?? pointOf(event));
    }
  }

  function doubleClick(event: MouseEvent): void {
    gestures.zoom(event.shiftKey ? 1 / DOUBLE_CLICK_ZOOM : DOUBLE_CLICK_ZOOM, pointOf(event));
  }

  function wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    if (event.shiftKey) {
      // Some systems turn the wheel sideways under Shift.
      gestures.pan({ x: 0, y: -(event.deltaY || event.deltaX) * unit });
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      gestures.pan({ x: -event.deltaX * unit, y: 0 });
    } else {
      // A trackpad's pinch arrives as small steps of the wheel with Ctrl held.
      const doublings = (-event.deltaY * unit) / (event.ctrlKey ? 70 : 240);
      gestures.zoom(2 ** clamp(doublings, -1, 1), pointOf(event));
    }
  }

  element.addEventListener('pointerdown', press, { signal });
  element.addEventListener('pointermove', move, { signal });
  element.addEventListener('pointerup', release, { signal });
  element.addEventListener('pointercancel', release, { signal });
  element.addEventListener('pointerleave', () => gestures.hover(undefined), { signal });
  element.addEventListener('click', click, { signal });
  element.addEventListener('dblclick', doubleClick, { signal });
  addEventListener('keydown', breakOff, { signal, capture: true });
  element.addEventListener('wheel', wheel, { signal, passive: false });
}
