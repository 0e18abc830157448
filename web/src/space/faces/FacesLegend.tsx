import type { JSX } from 'preact';

export function FacesLegend(): JSX.Element | null {
  return null;
}
