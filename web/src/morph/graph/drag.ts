/** Pixels that the pointer may slip in a click. */
const slip = 3;

interface Drag {
  move: (event: PointerEvent) => void;
  /** Gets no event if the drag was cut short, by Escape or by the browser. */
  end?: (event: PointerEvent | undefined, hasMoved: boolean) => void;
}

/** Follows a pressed pointer until it is let go, wherever it goes. */
export function followDrag(start: PointerEvent, { move, end }: Drag): void {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let hasMoved = false;
  const finish = (event: PointerEvent | undefined): void => {
    listening.abort();
    end?.(event, hasMoved);
  };
  const onMove = (event: PointerEvent): void => {
    hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > slip;
    if (hasMoved) {
      move(event);
    }
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') {
      event.preventDefault();
      finish(undefined);
    }
  };
  addEventListener('pointermove', onMove, options);
  addEventListener('pointerup', finish, options);
  addEventListener('pointercancel', () => finish(undefined), options);
  addEventListener('keydown', onKey, options);
}
