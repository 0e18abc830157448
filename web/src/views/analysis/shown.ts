import { signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';

/** The node that the view on the stage shows, where that may be another than the selected one. */
export const shownAddress = signal<string | undefined>(undefined);

export function useShownAddress(address: string): void {
  useLayoutEffect(() => {
    shownAddress.value = address;
    return () => {
      shownAddress.value = undefined;
    };
  }, [address]);
}
