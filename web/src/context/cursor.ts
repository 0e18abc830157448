import type { Scalar } from '../api/types';
import { type ScalarSides, sidesOfScalar } from './change';

/** What the pointer is over, for the status bar. Value is absent until it is known. */
export interface Cursor {
  address: string;
  value?: string;
  /** Present if the value is the change between two models. */
  sides?: ScalarSides;
}

export function cursorOf(scalar: Scalar): Cursor {
  return { address: scalar.path, value: scalar.masked ? 'masked' : scalar.text, sides: sidesOfScalar(scalar) };
}
