const STEPS = 4096;

/**
 * The singular values, in falling order, that a matrix of independent values with mean zero has in the limit, by the
 * Marchenko–Pastur law. Energy is the sum of the squares of its values.
 */
export function noiseSpectrum(rows: number, cols: number, energy: number, count: number): number[] {
  const rank = Math.min(rows, cols);
  const root = Math.sqrt(rank / Math.max(rows, cols));
  // Along this angle the law's density has no pole, even for a square matrix.
  const eigenvalue = (angle: number) => Math.max(0, 1 + root * root + 2 * root * Math.cos(angle));
  const step = Math.PI / STEPS;
  const values: number[] = [];
  let above = 0;
  for (let k = 0; k < STEPS; k++) {
    const middle = (k + 0.5) * step;
    const within = (rank * step * 2 * Math.sin(middle) ** 2) / (Math.PI * eigenvalue(middle));
    while (values.length < count && values.length + 0.5 <= above + within) {
      const angle = (k + (values.length + 0.5 - above) / within) * step;
      values.push(Math.sqrt((eigenvalue(angle) * energy) / rank));
    }
    above += within;
  }
  return values;
}
