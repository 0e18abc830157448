import type { Figure } from './types';

export function figureOf({ figures }: { figures: Figure[] }, id: string): Figure | undefined {
  return figures.find((figure) => figure.id === id);
}
