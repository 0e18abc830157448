// Short texts on the solids that have room for them, and beside the active one in any case.
import { effect, untracked } from '@preact/signals';
import { Lookup } from '../../api/lookup';
import { SetApi } from '../../api/set';
import type { Solid } from '../../api/types';
import { inspection } from '../../context';
import { middleOf } from '../geometry';
import type { Frame, Rect } from '../scene';
import type { Pen } from './pen';

/** In pixels. */
const leastWidth = 24;
const overhang = 10;
const mostTags = 200;

/** Asks the model that is shown about addresses, and starts afresh with another. */
export function lookUpInModel<T>(
  ask: (routes: SetApi, addresses: readonly string[], signal: AbortSignal) => Promise<T[]>,
): Lookup<T> {
  const lookup = new Lookup<T>();
  effect(() => {
    const id = inspection.model.value?.id;
    const routes = id === undefined ? undefined : new SetApi(id);
    untracked(() => lookup.reset(routes && ((addresses, signal) => ask(routes, addresses, signal)), false));
  });
  return lookup;
}

/** Writes a tag on its solid. One that is wider would lie on others too, and waits until the camera is closer. */
function tagOn(pen: Pen, frame: Frame, text: string, rect: Rect): boolean {
  const x = middleOf(rect).x - pen.rectOf(text, { x: 0, y: 0 }).right / 2;
  const heights = x >= rect.left - overhang ? [rect.bottom - 10, rect.bottom + 10, rect.top + 10] : [];
  const free = heights.map((y) => pen.rectOf(text, { x, y })).find((each) => frame.claim(each));
  if (free) {
    pen.tag(text, free, '--text-muted');
  }
  return free !== undefined;
}

function tagBeside(pen: Pen, frame: Frame, text: string, rect: Rect): void {
  const x = middleOf(rect).x - pen.rectOf(text, { x: 0, y: 0 }).right / 2;
  const heights = [rect.bottom + 12, rect.top - 12, rect.bottom + 30];
  const free = heights.map((y) => pen.rectOf(text, { x, y })).find((each) => frame.claim(each));
  if (free) {
    pen.line(middleOf(rect), middleOf(free));
    pen.tag(text, free);
  }
}

export function tagSolids(pen: Pen, frame: Frame, textOf: (solid: Solid) => string): void {
  const selection = inspection.selection.value;
  const roomy = frame.closed.flatMap((solid) => {
    const rect = solid.address.startsWith('/') ? frame.rectOf(solid) : undefined;
    const isActive = selection.kind !== 'nothing' && selection.address === solid.address;
    const width = rect ? rect.right - rect.left : 0;
    return rect && (isActive || width >= leastWidth) ? [{ solid, rect, width, isActive }] : [];
  });
  roomy.sort((a, b) => Number(b.isActive) - Number(a.isActive) || b.width - a.width);
  for (const { solid, rect, isActive } of roomy.slice(0, mostTags)) {
    const text = textOf(solid);
    if (text && !tagOn(pen, frame, text, rect) && isActive) {
      tagBeside(pen, frame, text, rect);
    }
  }
}
