import './crosshair.css';
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { commands } from '../commands';
import { hasModel } from '../context';
import { activeStage } from '../space/active';
import { clamp } from '../ui/clamp';
import { textFields } from '../ui/focus';
import { Hint } from '../ui/Hint';
import { type ClientPoint, type Modifiers, StandInPointer } from '../ui/pointer';
import { ARROWS } from '../ui/stepping';

const PICTURES = '[role=application], :is(svg, canvas)[role=img], button > canvas, [data-picture]';
/** In pixels. */
const STEPS = { fine: 1, plain: 8, long: 64 };
const WHEEL: Record<string, number> = { '+': -240, '=': -240, '-': 240 };

interface Aim {
  pane: HTMLElement;
  /** The picture that it set out from. */
  picture: Element;
  pointer: StandInPointer;
  ending: AbortController;
}

const aim = signal<Aim | undefined>(undefined);

function picturesIn(pane: Element | null | undefined): Element[] {
  return [...(pane?.querySelectorAll(PICTURES) ?? [])].filter((picture) => picture.checkVisibility());
}

function stop(): void {
  aim.peek()?.pointer.leave();
  aim.peek()?.ending.abort();
  aim.value = undefined;
}

/** The things of a 3D view, in the scene's order. */
function stopsIn(pane: Element): ClientPoint[] {
  const stage = activeStage.peek();
  if (!stage || !pane.contains(stage.element)) {
    return [];
  }
  const { left, top } = stage.element.getBoundingClientRect();
  const pixels = stage.picture.peek()?.stops() ?? [];
  const points = pixels.map(({ x, y }) => ({ x: left + x, y: top + y }));
  return points.filter(({ x, y }) => stage.element.contains(document.elementFromPoint(x, y)));
}

/** Says whether there was anything to go to. */
function hop({ pane, pointer }: Aim, by: 1 | -1): boolean {
  const stops = stopsIn(pane);
  const distances = stops.map(({ x, y }) => Math.hypot(x - pointer.at.x, y - pointer.at.y));
  const nearest = distances.indexOf(Math.min(...distances));
  const next = stops.at((distances[nearest] === 0 ? nearest + by : nearest) % stops.length);
  if (next) {
    pointer.moveTo(next);
  }
  return next !== undefined;
}

function move({ pane, pointer }: Aim, way: ClientPoint, { shiftKey, altKey }: Modifiers): void {
  const step = altKey ? STEPS.fine : STEPS[shiftKey ? 'long' : 'plain'];
  const { left, top, right, bottom } = pane.getBoundingClientRect();
  pointer.moveTo({
    x: clamp(pointer.at.x + step * way.x, left + 1, right - 2),
    y: clamp(pointer.at.y + step * way.y, top + 1, bottom - 2),
  });
}

/** Says whether the key was the crosshair's. The others stay commands, so that a tool can be changed on the way. */
function steer(now: Aim, { key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const { pointer } = now;
  const modifiers = { shiftKey, ctrlKey, metaKey, altKey };
  const [way, turn] = [ARROWS[key], WHEEL[key]];
  if (way) {
    move(now, way, modifiers);
  } else if (turn && !ctrlKey && !metaKey) {
    pointer.turnWheel(turn);
  } else if (key === 'Tab') {
    return hop(now, shiftKey ? -1 : 1);
  } else if ((key === 'Enter' || key === ' ') && pointer.isPressed) {
    pointer.release(modifiers);
  } else if (key === ' ') {
    pointer.press(modifiers);
  } else if (key === 'Enter') {
    pointer.press(modifiers);
    pointer.release(modifiers);
  } else if (key === 'Escape') {
    pointer.isPressed ? pointer.cancel() : stop();
  } else {
    return false;
  }
  return true;
}

function listen(pane: HTMLElement, ending: AbortSignal): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    const now = aim.peek();
    const isOurs = now && pane.contains(document.activeElement) && steer(now, event);
    if (isOurs) {
      event.preventDefault();
      event.stopImmediatePropagation();
      aim.value = aim.peek() && { ...now };
    } else if (event.key === 'Tab') {
      stop();
    }
  };
  const onFocusIn = ({ target }: Event): void => {
    const elsewhere = `${textFields}, dialog, dialog *, .menu, .menu *`;
    if (target instanceof Element && (!pane.contains(target) || target.matches(elsewhere))) {
      stop();
    }
  };
  const options = { capture: true, signal: ending };
  addEventListener('keydown', onKeyDown, options);
  addEventListener('focusin', onFocusIn, options);
  addEventListener('pointerdown', ({ isTrusted }) => isTrusted && stop(), options);
  addEventListener('resize', stop, options);
}

/** Starts in the pane that has the keyboard, or else in the view. Under way already, it goes to the next picture. */
function start(): void {
  const panes = [document.activeElement?.closest('.pane'), document.querySelector('.pane[aria-label=View]')];
  const pane = panes.find((each) => picturesIn(each).length > 0);
  const pictures = picturesIn(pane);
  const last = aim.peek()?.picture;
  const picture = pictures[last ? (pictures.indexOf(last) + 1) % pictures.length : 0];
  stop();
  if (!(pane instanceof HTMLElement) || !picture) {
    return;
  }
  if (!pane.contains(document.activeElement) || document.activeElement?.matches('input, textarea, select')) {
    pane.focus();
  }
  picture.scrollIntoView({ block: 'nearest' });
  const { x, y, width, height } = picture.getBoundingClientRect();
  const pointer = new StandInPointer({ x: Math.round(x + width / 2), y: Math.round(y + height / 2) });
  const ending = new AbortController();
  listen(pane, ending.signal);
  pointer.moveTo(pointer.at);
  aim.value = { pane, picture, pointer, ending };
}

commands.register({
  id: 'crosshair',
  title: 'Point, click and drag with the keys',
  group: 'Window',
  key: '0',
  enabled: hasModel,
  run: start,
});

/** A pointer that the keys steer, for whatever a picture lets the mouse do. */
export function Crosshair(): JSX.Element | null {
  if (!aim.value) {
    return null;
  }
  const { pane, pointer } = aim.value;
  const { at, isPressed } = pointer;
  return (
    <>
      <svg class="crosshair" viewBox="-14 -14 28 28" aria-hidden="true" style={{ translate: `${at.x}px ${at.y}px` }}>
        <path d="M-13 0h9M4 0h9M0-13v9M0 4v9" />
        <path d="M-12 0h7M5 0h7M0-12v7M0 5v7" />
        {isPressed && <circle r={3} />}
      </svg>
      <p class="crosshair-keys" role="status" aria-label="Keys of the crosshair">
        <Hint keys="←↑↓→">move (Shift far, Alt fine)</Hint>
        {pane.contains(activeStage.value?.element ?? null) && <Hint keys="Tab">next thing</Hint>}
        {!isPressed && <Hint keys="Enter">click</Hint>}
        <Hint keys="Space">{isPressed ? 'let go' : 'drag'}</Hint>
        <Hint keys="+ −">zoom</Hint>
        <Hint keys="Esc">{isPressed ? 'break off' : 'leave'}</Hint>
      </p>
    </>
  );
}
