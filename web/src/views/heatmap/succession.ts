import { effect } from '@preact/signals';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Heatmap } from './heatmap';

export function showsSamePlace({ subject: one }: Heatmap, { subject: other }: Heatmap): boolean {
  return one.address === other.address && one.shape.join() === other.shape.join();
}

/**
 * Starts the wanted heatmap, and gives the one to draw. When the same tensor comes from an edited model, that is the
 * old one until the new has loaded what is in view, so that one picture turns into the next with nothing between.
 */
export function useSuccession(wanted: Heatmap): Heatmap {
  const shown = useRef(wanted);
  const [, setReady] = useState<Heatmap>();
  if (!showsSamePlace(shown.current, wanted)) {
    shown.current = wanted;
  }
  const drawn = shown.current;

  // Both may be one heatmap, which runs for as long as it is either.
  const running = useRef(new Map<Heatmap, () => void>()).current;
  const runOnly = (...heatmaps: Heatmap[]): void => {
    for (const [heatmap, stop] of running) {
      if (!heatmaps.includes(heatmap)) {
        running.delete(heatmap);
        stop();
      }
    }
    for (const heatmap of heatmaps) {
      running.set(heatmap, running.get(heatmap) ?? heatmap.start());
    }
  };
  useLayoutEffect(() => runOnly(drawn, wanted), [drawn, wanted]);
  useLayoutEffect(() => () => runOnly(), []);

  useLayoutEffect(() => {
    if (wanted === drawn) {
      return undefined;
    }
    const stopSizing = effect(() => {
      wanted.room.value = drawn.room.value;
      // Its model may have been closed, which is no news to the user.
      if (drawn.problem.value) {
        drawn.problem.value = undefined;
      }
    });
    const stopWaiting = effect(() => {
      const hasPicture = wanted.key.value !== undefined || drawn.key.value === undefined;
      if (wanted.problem.value || (hasPicture && !wanted.busy.value)) {
        shown.current = wanted;
        setReady(wanted);
      }
    });
    return () => {
      stopSizing();
      stopWaiting();
    };
  }, [drawn, wanted]);

  return drawn;
}
