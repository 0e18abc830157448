// What the spectrum of a change says, once the noise of rounding is known.
import type { Spectrum } from '../../api/types';

/** A rank ends where the next singular value is smaller by this factor. */
const CLIFF = 1.5;

type Values = Pick<Spectrum, 'values' | 'noiseFloor'>;

/** Counts the singular values that neither a rounding floor nor the precision of the method explains. */
export function countAbove({ values, noiseFloor }: Values, edge: number): number {
  return values.filter((value) => value > Math.max(edge, noiseFloor)).length;
}

/**
 * The rank at which the values drop into the floor. Those that only slope into it have none. If A was rounded apart
 * from B, the noise is √2 times higher.
 */
export function rankOf(spectrum: Values, edge: number): number | undefined {
  const { values } = spectrum;
  const counts = [edge, Math.SQRT2 * edge].map((floor) => countAbove(spectrum, floor));
  return counts.find((count) => 2 * count <= values.length && (values[count - 1] ?? 0) > CLIFF * (values[count] ?? 0));
}
