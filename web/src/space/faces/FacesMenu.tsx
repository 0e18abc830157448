import type { JSX } from 'preact';

export function FacesMenu(): JSX.Element | null {
  return null;
}
