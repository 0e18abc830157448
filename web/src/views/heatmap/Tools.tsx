import type { JSX } from 'preact';
import type { Heatmap } from './heatmap';

/** The toolbar's tools, overlays and places to go to. */
export function Tools(_: { heatmap: Heatmap }): JSX.Element | null {
  return null;
}
