// The crosshair reaches a view as a pointer does, so that no view needs a second way to hover, pick or drag.
import { ancestryOf } from './focus';

/** In CSS pixels from the window's corner. */
export interface ClientPoint {
  x: number;
  y: number;
}

export type Modifiers = Pick<MouseEventInit, 'shiftKey' | 'ctrlKey' | 'metaKey' | 'altKey'>;

/** Keeps a pressed pointer's events on an element. The crosshair is no pointer to the browser, and does so by itself. */
export function capturePointer(element: Element, event: PointerEvent): void {
  if (event.isTrusted) {
    element.setPointerCapture(event.pointerId);
  }
}

/** Sends the events that a mouse would. */
export class StandInPointer {
  private over: Element | undefined;
  private pressed: Element | undefined;

  constructor(public at: ClientPoint) {}

  get isPressed(): boolean {
    return this.pressed !== undefined;
  }

  moveTo(to: ClientPoint): void {
    const movement = { movementX: to.x - this.at.x, movementY: to.y - this.at.y };
    this.at = to;
    this.enter(this.pressed?.isConnected ? this.pressed : (document.elementFromPoint(to.x, to.y) ?? undefined));
    this.send('pointermove', { ...movement, button: -1 });
  }

  press(modifiers: Modifiers): void {
    // What lies here may have changed since the last move.
    this.moveTo(this.at);
    this.pressed = this.over;
    this.send('pointerdown', modifiers);
  }

  release(modifiers: Modifiers): void {
    this.moveTo(this.at);
    this.pressed = undefined;
    this.send('pointerup', modifiers);
    this.send('click', { ...modifiers, detail: 1 });
  }

  cancel(): void {
    this.pressed = undefined;
    this.send('pointercancel');
  }

  turnWheel(deltaY: number): void {
    this.moveTo(this.at);
    this.over?.dispatchEvent(new WheelEvent('wheel', { ...this.common(), deltaY }));
  }

  leave(): void {
    if (this.pressed) {
      this.cancel();
    }
    this.enter(undefined);
  }

  private enter(next: Element | undefined): void {
    const [before, after] = [ancestryOf(this.over), ancestryOf(next)];
    this.over = next;
    for (const element of before.filter((each) => !after.includes(each))) {
      this.send('pointerleave', { bubbles: false }, element);
    }
    for (const element of after.filter((each) => !before.includes(each)).reverse()) {
      this.send('pointerenter', { bubbles: false }, element);
    }
  }

  private common(): MouseEventInit {
    const { x: clientX, y: clientY } = this.at;
    return { bubbles: true, cancelable: true, view: window, clientX, clientY, buttons: this.pressed ? 1 : 0 };
  }

  private send(type: string, more: PointerEventInit = {}, target = this.over): void {
    target?.dispatchEvent(new PointerEvent(type, { ...this.common(), isPrimary: true, ...more }));
  }
}
