import type { DOMAttributes } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { clamp } from '../clamp';
import { capturePointer } from '../pointer';
import type { Point } from './paths';
import type { Range, Scale } from './scale';

/** A press that moves fewer pixels than this is a click. */
const SLOP = 4;
const WHEEL_PIXELS_PER_DOUBLING = 240;
const PIXELS_PER_WHEEL_LINE = 30;

interface Reactions {
  move: (range: Range) => void;
  click: (point: Point) => void;
  /** With this, a drag marks a range, and pans only with Shift. */
  brush: ((range: Range) => void) | undefined;
}

interface Gestures {
  pointer: Point | undefined;
  /** The range that a drag has marked so far. */
  marking: Range | undefined;
  handlers: DOMAttributes<SVGSVGElement>;
}

interface Press {
  from: Point;
  scale: Scale;
  brushes: boolean;
  moved: boolean;
}

function pointOf(event: MouseEvent & { currentTarget: Element }): Point {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

function rangeBetween(scale: Scale, a: Point, b: Point): Range {
  const [low, high] = scale.axis.range;
  const valueAt = (pixel: number) => clamp(scale.value(pixel), low, high);
  return [valueAt(Math.min(a.x, b.x)), valueAt(Math.max(a.x, b.x))];
}

/** Turns the pointer and the wheel into moves along the horizontal axis. */
export function useGestures(scale: Scale, { move, click, brush }: Reactions): Gestures {
  const [pointer, setPointer] = useState<Point>();
  const [marking, setMarking] = useState<Range>();
  const press = useRef<Press | undefined>(undefined);
  const release = () => {
    press.current = undefined;
    setMarking(undefined);
  };

  const handlers: Gestures['handlers'] = {
    onPointerDown: (event) => {
      if (event.button === 0) {
        capturePointer(event.currentTarget, event);
        press.current = { from: pointOf(event), scale, brushes: brush !== undefined && !event.shiftKey, moved: false };
      }
    },
    onPointerMove: (event) => {
      const [held, point] = [press.current, pointOf(event)];
      if (held && Math.abs(point.x - held.from.x) >= SLOP) {
        held.moved = true;
      }
      setPointer(held?.moved ? undefined : point);
      if (held?.moved && held.brushes) {
        setMarking(rangeBetween(held.scale, held.from, point));
      } else if (held?.moved) {
        move(held.scale.dragged(point.x - held.from.x));
      }
    },
    onPointerUp: (event) => {
      const held = press.current;
      release();
      if (held && !held.moved) {
        click(held.from);
      } else if (held?.brushes) {
        brush?.(rangeBetween(held.scale, held.from, pointOf(event)));
      }
    },
    onPointerCancel: release,
    onPointerLeave: () => setPointer(undefined),
    onWheel: (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        move(scale.dragged(-event.deltaX * unit));
      } else {
        move(scale.zoomed(2 ** ((-event.deltaY * unit) / WHEEL_PIXELS_PER_DOUBLING), pointOf(event).x));
      }
    },
  };
  return { pointer, marking, handlers };
}
