import type { Figures } from '../../../api/types';
import { formatCount, formatPlural } from '../../../ui/format';

export function countOf({ figures }: Figures, id: string): number {
  return figures.find((figure) => figure.id === id)?.value ?? 0;
}

export function hasFigure({ figures }: Figures, id: string): boolean {
  return figures.some((figure) => figure.id === id);
}

export function nonFiniteCounts(figures: Figures): { nans: number; infs: number } {
  return { nans: countOf(figures, 'nan_count'), infs: countOf(figures, 'inf_count') };
}

/** Figures are doubles, which cannot tell wide integers apart. */
export function isExactAsDouble(dtype: string, value: number): boolean {
  return !/^[IU]64$/.test(dtype) || Number.isSafeInteger(value);
}

/** A sentence for a tensor whose picture says too little by itself. */
export function remarkOn(shape: readonly number[], dtype: string, figures: Figures): string | undefined {
  const figure = (id: string) => figures.figures.find((each) => each.id === id);
  const { nans, infs } = nonFiniteCounts(figures);
  const values = shape.reduce((product, length) => product * length, 1);
  const least = figure('min')?.value ?? null;
  if (shape.length === 0) {
    return 'A single value, with no axes.';
  }
  if (nans + infs === values) {
    return `Every value is ${[nans > 0 && 'NaN', infs > 0 && 'infinite'].filter(Boolean).join(' or ')}.`;
  }
  if (least !== null && least === figure('max')?.value && isExactAsDouble(dtype, least) && values > 1) {
    const exceptions = nans + infs > 0 ? `, but for ${formatCount(nans + infs)} NaN or Inf` : '';
    return `Every value is ${figure('min')?.text}${exceptions}.`;
  }
  return dtype === 'BOOL' ? 'True counts as 1, and false as 0.' : undefined;
}

/** A sentence on a change: first what would be missed, and then what the picture cannot count. */
export function remarkOnChange(shape: readonly number[], figures: Figures): string | undefined {
  if (!hasFigure(figures, 'changed')) {
    return undefined;
  }
  const [fresh, nonFinite] = [countOf(figures, 'new_nonfinite'), countOf(figures, 'nonfinite')];
  if (fresh > 0) {
    return `${formatPlural(fresh, 'value')} became NaN or Inf in B.`;
  }
  const finite = shape.reduce((product, length) => product * length, 1) - nonFinite;
  const changed = Math.round(countOf(figures, 'changed') * finite);
  if (nonFinite > 0) {
    const others = changed > 0 ? `${formatCount(changed)} of the others changed` : 'nothing else changed';
    return `A has ${formatCount(nonFinite)} NaN or Inf, for which there is no Δ; ${others}.`;
  }
  if (changed === 0) {
    return 'Unchanged: every value is equal in A and B.';
  }
  return changed === finite
    ? 'Every value changed.'
    : `${formatCount(changed)} of ${formatCount(finite)} values changed.`;
}
