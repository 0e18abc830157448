// What the pointer does in the node editor.
import { signal } from '@preact/signals';
import { unwire, wire } from '../actions';
import type { Socket } from '../recipe';
import { edit, selectedName } from '../state';
import { layoutWith } from './arrange';
import type { Point } from './boxes';
import { followDrag } from './drag';
import { boxes, camera, chosenCamera, places, zoomBy } from './scene';

/** A wire with one end at the pointer. It runs from a name, or else to a socket. */
export interface LooseWire {
  from?: string;
  to?: Socket;
  /** The socket that it was taken out of. */
  lifted?: Socket;
  end: Point;
}

export const looseWire = signal<LooseWire | undefined>(undefined);

export function isSameSocket(one: Socket | undefined, other: Socket | undefined): boolean {
  return one !== undefined && one.node === other?.node && one.slot === other.slot;
}

function inPanel(canvas: Element, { clientX, clientY }: MouseEvent): Point {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

function inGraph(canvas: Element, event: MouseEvent): Point {
  const { x, y } = inPanel(canvas, event);
  const { x: left, y: top, zoom } = camera.peek();
  return { x: (x - left) / zoom, y: (y - top) / zoom };
}

function boxOf(target: Element | null): string | undefined {
  return target?.closest<HTMLElement>('[data-box]')?.dataset.box;
}

/** The socket of a row, or anywhere else on a box, its first that is free. */
function socketOf(target: Element | null): Socket | undefined {
  const node = boxOf(target);
  const rows = boxes.peek().find(({ name }) => name === node)?.rows ?? [];
  const sockets = rows.filter(({ slot }) => slot !== undefined);
  const pointed = rows[Number(target?.closest<HTMLElement>('[data-row]')?.dataset.row)];
  const free = sockets.find(({ isLacking }) => isLacking) ?? sockets.findLast(({ from }) => from === undefined);
  const slot = pointed?.slot ?? (free ?? sockets.at(-1))?.slot;
  return node === undefined || slot === undefined ? undefined : { node, slot };
}

function dropWire({ from, to, lifted }: Omit<LooseWire, 'end'>, target: Element | null): void {
  const source = from ?? boxOf(target);
  const socket = to ?? socketOf(target);
  if (source && socket && source !== socket.node && !isSameSocket(socket, lifted)) {
    wire(source, socket, lifted);
  } else if (lifted && boxOf(target) === undefined) {
    unwire(lifted);
  }
}

function dragWire(canvas: Element, start: PointerEvent, ends: Omit<LooseWire, 'end'>): void {
  followDrag(start, {
    move: (event) => {
      looseWire.value = { ...ends, end: inGraph(canvas, event) };
    },
    end: (event, hasMoved) => {
      looseWire.value = undefined;
      if (event && hasMoved) {
        dropWire(ends, document.elementFromPoint(event.clientX, event.clientY));
      }
    },
  });
}

function dragBox(canvas: Element, start: PointerEvent, name: string): void {
  const standing = places.peek();
  const { x, y } = standing.get(name) ?? { x: 0, y: 0 };
  const grip = inGraph(canvas, start);
  followDrag(start, {
    move: (event) => {
      // A camera that framed everything would move with the box.
      chosenCamera.value = camera.peek();
      const now = inGraph(canvas, event);
      const layout = layoutWith(standing, name, { x: x + now.x - grip.x, y: y + now.y - grip.y });
      edit('Move a box', (before) => ({ ...before, layout }), { coalesce: true });
    },
  });
}

function pan(start: PointerEvent): void {
  const { x, y, zoom } = camera.peek();
  followDrag(start, {
    move: ({ clientX, clientY }) => {
      chosenCamera.value = { x: x + clientX - start.clientX, y: y + clientY - start.clientY, zoom };
    },
  });
}

export function press(canvas: Element, event: PointerEvent): void {
  const target = event.target as Element;
  const name = boxOf(target);
  const socket = target.matches('.inlet') ? socketOf(target) : undefined;
  if (event.button === 2) {
    selectedName.value = name ?? selectedName.peek();
  } else if (name === undefined || event.button === 1) {
    pan(event);
  } else if (target.matches('.outlet')) {
    dragWire(canvas, event, { from: name });
  } else if (socket) {
    const rows = boxes.peek().find((box) => box.name === name)?.rows;
    const from = rows?.find(({ slot }) => slot === socket.slot)?.from;
    dragWire(canvas, event, from === undefined ? { to: socket } : { from, lifted: socket });
  } else {
    selectedName.value = name;
    dragBox(canvas, event, name);
  }
}

export function turnWheel(canvas: Element, event: WheelEvent): void {
  event.preventDefault();
  const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
  zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 600)), inPanel(canvas, event));
}
