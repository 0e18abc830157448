import { signal } from '@preact/signals';
import type { Region } from '../../context';

/** A row, a column or any rectangle that a view lights on the faces of a tensor. */
export interface Light {
  /** As the Face has it. */
  address: string;
  region: Region;
  /** A colour as #rrggbb. Without one, it is the accent. */
  color?: string;
}

/** The view that sets them empties them when it leaves. */
export const lights = signal<readonly Light[]>([]);
