// The Interpolate tool: a drag of a bead towards a parent's rail.
import type { Signal } from '@preact/signals';
import type { Point } from '../../api/types';
import { inspection } from '../../context';
import { operandOf } from '../../context/spot';
import { scopeOfSelection } from '../../morph/scope';
import { edit, recipe, selectedName } from '../../morph/state';
import { between, type Pixel } from '../../space/geometry';
import type { Frame } from '../../space/scene';
import type { Stage } from '../../space/stage';
import { emphasisOf } from '../../space/tools';
import { clamp } from '../../ui/clamp';
import type { Layout, Placed } from './layout';
import type { Pulling } from './names';
import { withPull } from './pull';
import { beadId } from './scene';

/** In pixels: a pointer that moves less has clicked, and a rail that is nearer has been reached. */
const LEAST_DRAG = 4;
const STEPS = 100;

/** The rail whose way from the bead passes nearest to the pointer, and how far along that way the pointer is. */
function aim(frame: Frame, from: Point, rails: readonly Point[], by: Pixel): Pulling | undefined {
  const start = frame.project(from);
  const aims = rails.flatMap((rail, parent) => {
    const goal = { ...rail, x: from.x };
    const end = frame.project(goal);
    const way = start && end && { x: end.x - start.x, y: end.y - start.y };
    if (!way || Math.hypot(way.x, way.y) < LEAST_DRAG) {
      return [];
    }
    const along = (by.x * way.x + by.y * way.y) / (way.x ** 2 + way.y ** 2);
    const amount = Math.round(STEPS * clamp(along, 0, 1)) / STEPS;
    const miss = Math.hypot(by.x - amount * way.x, by.y - amount * way.y);
    return [{ miss, pulling: { from, to: between(from, goal, amount), parent, amount } }];
  });
  return aims.sort((a, b) => a.miss - b.miss)[0]?.pulling;
}

/** A norm's small bead often lies in front of a module's, where it is not what the user reaches for. */
function gripped({ placed }: Layout, frame: Frame, id: string | undefined, pointer: Pixel): Placed | undefined {
  const hit = placed.find(({ bead }) => beadId(bead.address) === id);
  if (!hit || hit.isMajor) {
    return hit;
  }
  const away = (pixel: Pixel, from: Pixel) => Math.hypot(pixel.x - from.x, pixel.y - from.y);
  const around = placed.flatMap((each) => {
    const at = each.isMajor ? each.spot?.at : undefined;
    const [middle, rim] = at ? [frame.project(at), frame.project({ ...at, y: at.y + each.radius })] : [];
    return middle && rim && away(pointer, middle) <= away(rim, middle) ? { each, by: away(pointer, middle) } : [];
  });
  return around.sort((a, b) => a.by - b.by)[0]?.each ?? hit;
}

/** A bead in the selection takes all of it along. */
async function scopeOf({ bead }: Placed): Promise<string> {
  const isSelected = emphasisOf({ address: bead.address, members: '' }) === 'selected';
  return isSelected && inspection.selection.peek().kind === 'node' ? scopeOfSelection() : operandOf(bead.path);
}

/** Gives what changes the recipe at each move. Every move starts again from the recipe as it is now. */
function puller(placed: Placed, parents: readonly string[]): (pulling: Pulling | undefined) => Promise<void> {
  const before = recipe.peek();
  const scoped = scopeOf(placed);
  return async (pulling) => {
    const [scope, parent] = [await scoped, parents[pulling?.parent ?? -1]];
    if (before) {
      const after = parent && pulling?.amount ? withPull(before, { scope, parent, amount: pulling.amount }) : undefined;
      edit(`Interpolate ${placed.bead.path}`, () => after?.recipe ?? before, { coalesce: true });
      selectedName.value = after?.name ?? before.result;
    }
  };
}

interface Dragged {
  stage: Stage;
  layout(): Layout | undefined;
  pulling: Signal<Pulling | undefined>;
  failed(error: unknown): void;
}

/** Takes left drags that begin on a bead from the camera, until the function that it returns is called. */
export function takeDrags({ stage, layout, pulling, failed }: Dragged): () => void {
  const lifetime = new AbortController();
  const pixelOf = ({ clientX, clientY }: PointerEvent): Pixel => {
    const { left, top } = stage.element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  const begin = (down: PointerEvent): void => {
    const start = pixelOf(down);
    const [shown, frame, hit] = [layout(), stage.frame(), stage.pick(start.x, start.y)];
    const placed = shown && frame && gripped(shown, frame, hit?.solid?.id, start);
    const from = placed?.spot?.at;
    if (down.button !== 0 || !shown || !frame || !placed || !from) {
      return;
    }
    down.stopImmediatePropagation();
    const pull = puller(placed, shown.map.parents);
    const drag = new AbortController();
    const options = { capture: true, signal: AbortSignal.any([drag.signal, lifetime.signal]) };
    let hasMoved = false;
    const move = (event: PointerEvent): void => {
      event.stopImmediatePropagation();
      const now = pixelOf(event);
      const by = { x: now.x - start.x, y: now.y - start.y };
      hasMoved ||= Math.hypot(by.x, by.y) >= LEAST_DRAG;
      if (hasMoved) {
        stage.pointer.value = undefined;
        pulling.value = aim(frame, from, shown.rails, by);
        pull(pulling.value).catch(failed);
      }
    };
    const stop = (event: Event): void => {
      event.stopImmediatePropagation();
      drag.abort();
      pulling.value = undefined;
    };
    const end = (event: PointerEvent): void => {
      stop(event);
      if (!hasMoved) {
        stage.click(start, event);
      }
    };
    const cancel = (event: Event): void => {
      stop(event);
      pull(undefined).catch(failed);
    };
    addEventListener('pointermove', move, options);
    addEventListener('pointerup', end, options);
    addEventListener('pointercancel', cancel, options);
    addEventListener('keydown', (event) => event.key === 'Escape' && cancel(event), options);
  };

  stage.element.addEventListener('pointerdown', begin, { capture: true, signal: lifetime.signal });
  return () => {
    lifetime.abort();
    pulling.value = undefined;
  };
}
