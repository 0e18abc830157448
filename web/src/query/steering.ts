import { useLayoutEffect, useState } from 'preact/hooks';
import { stepIndex } from '../ui/stepping';

interface Steering {
  /** That of the active option. */
  position: number;
  restart: () => void;
  onKeyDown: (event: KeyboardEvent) => void;
}

/**
 * Steers through a list of options from a text field.
 * Enter waits until the active option is settled, rather than taking a match for older text.
 */
export function useSteering<Option>(
  options: readonly Option[],
  choose: (option: Option) => void,
  isSettled: (position: number) => boolean,
): Steering {
  const [position, setPosition] = useState(0);
  const [entered, setEntered] = useState(false);
  useLayoutEffect(() => {
    const option = options[position];
    if (entered && isSettled(position)) {
      setEntered(false);
      if (option) {
        choose(option);
      }
    }
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const next = ['Home', 'End'].includes(event.key) ? undefined : stepIndex(event.key, position, options.length);
    if (next !== undefined || event.key === 'Enter') {
      event.preventDefault();
      setPosition(next ?? position);
      setEntered(event.key === 'Enter');
    }
  };
  return { position, restart: () => setPosition(0), onKeyDown };
}
