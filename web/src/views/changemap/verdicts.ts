// How the map draws verdicts. Each has a sign, so that none rests on its colour.
import type { ChangeCell, Verdict } from '../../api/types';
import { coloursByVerdict } from './settings';

/** In the order of the legend. A corrupted or an unchanged weight looks as it does under a figure. */
export const VERDICT_LOOKS: Record<string, { sign: string; color: string }> = {
  unrelated: { sign: 'U', color: '#f0a830' },
  permuted: { sign: 'M', color: '#ee9fbd' },
  pruned: { sign: 'P', color: '#c9a27e' },
  dense_update: { sign: 'D', color: '#5fa8f5' },
  low_rank: { sign: 'L', color: '#45c5a5' },
  sparse_edit: { sign: 'E', color: '#e8e07a' },
  rescaled: { sign: 'S', color: '#b7a8f5' },
  quantization: { sign: 'Q', color: '#9fc455' },
  rounding: { sign: 'R', color: '#8b93a3' },
  unknown: { sign: '?', color: '#c8ccd4' },
};

/** It is absent where the cell is not coloured by its verdict. */
export function shownVerdict({ state, mark, verdict }: ChangeCell): Verdict | undefined {
  const hasChanged = (state === 'changed' || state === 'undefined') && mark !== 'corrupted';
  return coloursByVerdict() && hasChanged && verdict && verdict.id in VERDICT_LOOKS ? verdict : undefined;
}

export function verdictPaint(id: string): Record<string, string> {
  return { background: VERDICT_LOOKS[id]?.color ?? '', color: '#15161a' };
}

/** The longest wording that has no more than so many letters. */
export function verdictText({ id, label, rank, provisional }: Verdict, letters: number): string {
  const wordings = rank ? [`rank ${rank}`, String(rank)] : [provisional ? `${label}?` : label];
  return wordings.find(({ length }) => length <= letters) ?? VERDICT_LOOKS[id]?.sign ?? '';
}
