// The heads and fused parts of a projection, from the adapter's bands.
import type { Band } from '../../../api/types';
import { sidesOf } from '../../heatmap/geometry/ticks';
import type { Run } from '../window';
import { MOST_UNITS, type Specimen, type Unit } from './form';

type Group = Pick<Unit, 'group' | 'tag'>;

export interface Division extends Run, Group {
  label: string;
}

export interface Split {
  side: 'rows' | 'cols';
  divisions: Division[];
}

/** What the parts of latent attention's compression are for. */
const SHARED_PARTS: Record<string, string> = {
  latent: 'expanded to k and v of all heads',
  'rotary key': 'shared by all heads',
};

function hasHeads({ unit, unitLength }: Band): boolean {
  return unit.endsWith('head') && unitLength > 0;
}

function groupOf({ label, serves }: Band, head: number, headsPerGroup: number, isFused: boolean): Group {
  if (serves) {
    const served = `${head * serves}–${(head + 1) * serves - 1}`;
    return { group: `${isFused ? `${label} for` : 'serves'} query heads ${served}`, tag: `Q ${served}` };
  }
  if (headsPerGroup > 0) {
    const shared = Math.floor(head / headsPerGroup);
    return { group: `sharing KV head ${shared}`, tag: `KV ${shared}` };
  }
  return isFused ? { group: `heads of ${label}`, tag: label } : { group: label && `each head: ${label}` };
}

function divisionsOf(bands: readonly Band[], headsPerGroup: number): Division[] {
  const isFused = bands.length > 1;
  const count = bands.reduce((sum, band) => sum + (hasHeads(band) ? band.length / band.unitLength : 1), 0);
  if (!(isFused || bands.some(hasHeads)) || count > MOST_UNITS) {
    return [];
  }
  return bands.flatMap((band) => {
    const { start, length, label, unit, unitLength } = band;
    if (!hasHeads(band)) {
      return { start, length, label, group: SHARED_PARTS[label] ?? '' };
    }
    return Array.from({ length: Math.ceil(length / unitLength) }, (_, head) => ({
      start: start + head * unitLength,
      length: Math.min(unitLength, length - head * unitLength),
      label: `${isFused ? `${label} ` : ''}${unit.replace('kv', 'KV')} ${head}`,
      ...groupOf(band, head, headsPerGroup, isFused),
    }));
  });
}

/** It is absent for a tensor that has neither heads nor fused parts. */
export function splitOf({ shape, tensor: { axes, layout } }: Specimen): Split | undefined {
  const sides = sidesOf(shape, axes, layout);
  const headsPerGroup = Math.max(0, ...axes.map((axis) => axis.headsPerGroup ?? 0));
  return (['rows', 'cols'] as const)
    .map((side) => ({ side, divisions: divisionsOf(sides[side].bands, headsPerGroup) }))
    .find(({ divisions }) => divisions.length > 0);
}
