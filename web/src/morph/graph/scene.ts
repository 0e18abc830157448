// What the node editor shows, and the part of it that is in view.
import { computed, effect, signal } from '@preact/signals';
import { readableRef } from '../../api/reference';
import { inspection } from '../../context';
import { clamp } from '../../ui/clamp';
import { formatBytes, formatCompact, formatPlural } from '../../ui/format';
import { operationOf } from '../operations';
import { openInputOf } from '../params/InputSheet';
import { draft, recipe } from '../state';
import { arrange } from './arrange';
import { boxesOf, heightOf, type Point, SIZES } from './boxes';

const PIN_WORDS = { none: [], unchecked: ['pinned'], holds: ['pinned'], changed: ['changed since it was pinned'] };

function linesOfInput(name: string): string[] {
  const open = openInputOf(name);
  const ref = recipe.value?.inputs[name]?.model ?? '';
  if (!open) {
    return [readableRef(ref).replace(/^[\\/].*[\\/]/, ''), 'not in use'];
  }
  const size = open.detail.replace(/\d+(,\d{3})+/, (count) => formatCompact(Number(count.replaceAll(',', ''))));
  return [...(open.label === name ? [] : [open.label]), ...size.split(/(?<=parameters), /), ...PIN_WORDS[open.pin]];
}

function linesOfResult(): string[] {
  const state = draft.evaluated.value?.state;
  const dtype = recipe.value?.output?.dtype;
  const size = state ? [formatPlural(state.tensors, 'tensor'), formatBytes(state.bytes)].join(', ') : 'not evaluated';
  return dtype ? [size, `as ${dtype}`] : [size];
}

export const boxes = computed(() => {
  return recipe.value ? boxesOf(recipe.value, { operationOf, linesOfInput, linesOfResult: linesOfResult() }) : [];
});

export const places = computed(() => arrange(boxes.value, recipe.value?.layout));

/** A point of the graph lies at point × zoom + (x, y) in the panel. */
interface Camera extends Point {
  zoom: number;
}

const zooms = { least: 0.2, most: 2 };
const margin = 24;

export const room = signal({ width: 0, height: 0 });

/** It is absent while all is framed, and the camera follows the graph and the panel. */
export const chosenCamera = signal<Camera | undefined>(undefined);

const framing = computed<Camera>(() => {
  const { width, height } = room.value;
  const placed = boxes.value.map((box) => ({ x: 0, y: 0, ...places.value.get(box.name), height: heightOf(box) }));
  const left = Math.min(...placed.map(({ x }) => x));
  const top = Math.min(...placed.map(({ y }) => y));
  const right = Math.max(...placed.map(({ x }) => x + SIZES.width));
  const bottom = Math.max(...placed.map((box) => box.y + box.height));
  const fitting = Math.min((width - 2 * margin) / (right - left), (height - 2 * margin) / (bottom - top));
  const zoom = clamp(fitting, zooms.least, 1);
  return {
    x: Math.round((width - (left + right) * zoom) / 2),
    y: Math.round((height - (top + bottom) * zoom) / 2),
    zoom,
  };
});

export const camera = computed(() => chosenCamera.value ?? framing.value);

export function frameAll(): void {
  chosenCamera.value = undefined;
}

/** The point of the panel stays where it is. */
export function zoomBy(factor: number, about: Point = { x: room.value.width / 2, y: room.value.height / 2 }): void {
  const before = camera.peek();
  const zoom = clamp(before.zoom * factor, zooms.least, zooms.most);
  const ratio = zoom / before.zoom;
  chosenCamera.value = { x: about.x - (about.x - before.x) * ratio, y: about.y - (about.y - before.y) * ratio, zoom };
}

/** Pans as little as it takes to show a box whole. */
export function reveal(name: string): void {
  const chosen = chosenCamera.peek();
  const place = places.peek().get(name);
  const box = boxes.peek().find((each) => each.name === name);
  if (chosen && place && box) {
    const { zoom } = chosen;
    const within = (offset: number, at: number, length: number, whole: number) =>
      Math.max(Math.min(offset, whole - margin - (at + length) * zoom), margin - at * zoom);
    const { width, height } = room.peek();
    const x = within(chosen.x, place.x, SIZES.width, width);
    chosenCamera.value = { x, y: within(chosen.y, place.y, heightOf(box), height), zoom };
  }
}

effect(() => {
  void inspection.line.value;
  frameAll();
});
