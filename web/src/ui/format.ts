// Text for what the browser works out itself, such as axis ticks. The engine words the figures.

/** 1,234,567 */
export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** 1 tensor, 2 tensors */
export function formatPlural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Divides an amount by step until it is under limit, and names the unit that it is then in. */
function scaled(amount: number, step: number, limit: number, units: string[]): [number, string] {
  let rest = amount;
  let unit = 0;
  while (rest >= limit && unit < units.length - 1) {
    rest /= step;
    unit++;
  }
  return [rest, units[unit] ?? ''];
}

/** 124M */
export function formatCompact(count: number): string {
  const [rest, unit] = scaled(count, 1000, 999.5, ['', 'K', 'M', 'B', 'T']);
  return `${Number(rest.toPrecision(3))}${unit}`;
}

/** 1.5 MiB, rounded as the engine rounds it. */
export function formatBytes(bytes: number): string {
  const [rest, unit] = scaled(bytes, 1024, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
  return `${rest.toFixed(unit !== 'B' && rest < 9.95 ? 1 : 0)} ${unit}`;
}

/** A value to a few significant digits: 0.0123, −4.5e-7. */
export function formatValue(value: number, digits = 3): string {
  if (!Number.isFinite(value)) {
    return String(value).replace('Infinity', 'Inf');
  }
  const rounded = Number(value.toPrecision(digits));
  const magnitude = Math.abs(rounded);
  const plain = magnitude === 0 || (magnitude >= 1e-3 && magnitude < 1e6);
  return (plain ? String(rounded) : rounded.toExponential().replace('e+', 'e')).replace(/^-/, '−');
}

/** A share of one, as a percentage that is 0% or 100% only when it is exactly so. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.0001) {
    return '<0.01%';
  }
  if (share < 1 && share > 0.999) {
    return '>99.9%';
  }
  return `${Number((share * 100).toPrecision(share < 0.01 ? 2 : 3))}%`;
}

/** A ratio of any size or sign, as a percentage: −0.35%, 1200%. */
export function formatRatio(ratio: number): string {
  return `${formatValue(100 * ratio)}%`;
}

/** 768 × 2304 */
export function formatShape(shape: number[]): string {
  return shape.length === 0 ? 'scalar' : shape.join(' × ');
}

/** Makes a sentence of a cause or a cure. One that begins with a name, such as config.json, keeps its spelling. */
export function formatSentence(text: string): string {
  const begun = text.replace(/^[a-z](?=[a-z]*(,? |$))/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(begun) ? begun : `${begun}.`;
}
