import './graph.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { runCommand } from '../../commands';
import { toggleMenu } from '../../ui/Menu';
import { closesCycle, type Recipe, type Socket, upstreamOf } from '../recipe';
import { draft } from '../state';
import { BoxView, boxId } from './BoxView';
import { heightOf, inletAt, outletAt, type Point, RESULT, SIZES, wirePath } from './boxes';
import { isSameSocket, type LooseWire, looseWire, press, turnWheel } from './gestures';
import { ProblemCallout, Refusal } from './Note';
import { routedPath } from './route';
import { boxes, camera, places, reveal, room } from './scene';

export const nodeMenuId = 'node-menu';

const gridPitch = 20;

function placeOf(name: string): Point {
  return places.value.get(name) ?? { x: 0, y: 0 };
}

function inletOf({ node, slot }: Socket): Point {
  const rows = boxes.value.find(({ name }) => name === node)?.rows ?? [];
  const row = rows.findIndex((each) => each.slot === slot);
  return inletAt(placeOf(node), row);
}

function loosePath({ from, to, end }: LooseWire): string {
  return wirePath(from === undefined ? end : outletAt(placeOf(from)), to ? inletOf(to) : end);
}

function Wires({ needed }: { needed: ReadonlySet<string> }): JSX.Element {
  const loose = looseWire.value;
  const selected = draft.selected.value;
  const obstacles = boxes.value.map((box) => ({ ...placeOf(box.name), height: heightOf(box) }));
  const wires = boxes.value.flatMap(({ name, rows }) =>
    rows.flatMap(({ from, slot }, row) => {
      if (from === undefined || slot === undefined || isSameSocket(loose?.lifted, { node: name, slot })) {
        return [];
      }
      const look = [!needed.has(name) && 'idle', [from, name].includes(selected) && 'lit'].filter(Boolean).join(' ');
      return [
        <path
          key={`${name} ${slot}`}
          class={look}
          d={routedPath(outletAt(placeOf(from)), inletAt(placeOf(name), row), obstacles)}
        />,
      ];
    }),
  );
  return (
    <svg class="wires" aria-hidden="true">
      {wires}
      {loose && <path class="loose" d={loosePath(loose)} />}
    </svg>
  );
}

function isBarred(recipe: Recipe, name: string): boolean {
  const { from, to } = looseWire.value ?? {};
  if (to) {
    return name !== to.node && closesCycle(recipe, name, to.node);
  }
  return from !== undefined && name !== from && closesCycle(recipe, from, name);
}

/** The recipe as boxes and wires. */
export function Canvas({ recipe }: { recipe: Recipe }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const { x, y, zoom } = camera.value;
  const needed = upstreamOf(recipe, recipe.result).add(RESULT);
  const selected = draft.selected.value;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      room.value = { width, height };
    });
    if (element.current) {
      observer.observe(element.current);
    }
    return () => observer.disconnect();
  }, []);
  // A box that was added may lie anywhere.
  useLayoutEffect(() => reveal(selected), [boxes.value.length]);

  const showMenu = (event: MouseEvent): void => {
    event.preventDefault();
    const isOnBox = (event.target as Element).closest('.box');
    // Some systems ask while the button is down, and its release would close the menu again.
    const open = () => setTimeout(() => (isOnBox ? toggleMenu(nodeMenuId) : runCommand('node.add')));
    if (event.buttons === 0) {
      open();
    } else {
      addEventListener('pointerup', open, { once: true });
    }
  };

  const sizes = Object.fromEntries(Object.entries(SIZES).map(([key, pixels]) => [`--box-${key}`, `${pixels}px`]));
  const grid = `${gridPitch * zoom * (zoom < 0.5 ? 2 : 1)}px`;
  return (
    <div class="graph-room">
      <div
        ref={element}
        class={looseWire.value ? 'graph wiring' : 'graph'}
        style={{ ...sizes, backgroundPosition: `${x}px ${y}px`, backgroundSize: `${grid} ${grid}` }}
        role="listbox"
        aria-label="Nodes"
        aria-activedescendant={boxId(selected)}
        tabIndex={0}
        data-focus
        data-picture
        onFocusIn={(event) => event.currentTarget.focus()}
        onPointerDown={(event) => press(event.currentTarget, event)}
        onWheel={(event) => turnWheel(event.currentTarget, event)}
        onContextMenu={showMenu}
      >
        <div class="graph-sheet" style={{ transform: `translate(${x}px, ${y}px) scale(${zoom})` }}>
          <Wires needed={needed} />
          {boxes.value.map((box) => (
            <BoxView
              key={box.name}
              box={box}
              place={placeOf(box.name)}
              isIdle={!needed.has(box.name)}
              isBarred={isBarred(recipe, box.name)}
            />
          ))}
        </div>
      </div>
      {!looseWire.value && <ProblemCallout recipe={recipe} />}
      <Refusal />
    </div>
  );
}
