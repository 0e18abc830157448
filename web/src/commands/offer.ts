import { type Signal, signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { type Command, commands } from '.';

/** What a command would do at present. */
export type Offer = Signal<(() => void) | undefined>;

/** Registers a command that is enabled while a view offers something for it to do. */
export function registerOffer(command: Omit<Command, 'enabled' | 'run'>): Offer {
  const offer: Offer = signal(undefined);
  commands.register({ ...command, enabled: () => offer.value !== undefined, run: () => offer.value?.() });
  return offer;
}

/** Offers an action for as long as the component is shown. */
export function useOffer(offer: Offer, action: (() => void) | undefined): void {
  useLayoutEffect(() => {
    offer.value = action;
    return () => {
      offer.value = undefined;
    };
  });
}
