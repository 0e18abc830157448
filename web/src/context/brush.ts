/** A range of values, both ends included, whose cells are lit in every view. */
export interface Brush {
  low: number;
  high: number;
  /** The range is of magnitudes, so it holds values of either sign. */
  magnitudes: boolean;
}

/** Reads "low,high", or "low,high,abs" for magnitudes. */
export function parseBrush(text: string | undefined): Brush | undefined {
  const [from, to, mark] = text?.split(',') ?? [];
  const low = Number.parseFloat(from ?? '');
  const high = Number.parseFloat(to ?? '');
  return low <= high ? { low, high, magnitudes: mark === 'abs' } : undefined;
}

export function formatBrush({ low, high, magnitudes }: Brush): string {
  return `${low},${high}${magnitudes ? ',abs' : ''}`;
}
