// Reading the engine's beads, and putting them into words.
import type { Bead, BeadParent, Figure, LineageMap } from '../../api/types';
import { formatRatio, formatShare } from '../../ui/format';

export type FigureName = 'position' | 'offset' | 'spread' | 'moved' | 'conflict' | 'conflict_mass';

function numberIn(figure: Figure | undefined): number | undefined {
  return typeof figure?.value === 'number' ? figure.value : undefined;
}

export function figureIn(bead: Bead, name: FigureName): number | undefined {
  return numberIn(bead.figures.find(({ id }) => id === `morph.${name}`));
}

function shareIn({ share }: BeadParent): number | undefined {
  return numberIn(share);
}

/** One for each of the morph's parents. There are none while they are unknown, or if the parents are the same. */
export function sharesOf(bead: Bead, parents: number): number[] | undefined {
  if (!bead.parents.some((parent) => shareIn(parent) !== undefined)) {
    return undefined;
  }
  const shares = Array<number>(parents).fill(0);
  for (const parent of bead.parents) {
    shares[parent.parent] = shareIn(parent) ?? 0;
  }
  return shares;
}

function beadsIn({ columns }: LineageMap): Bead[] {
  return columns.flatMap(({ bead, modules, inside }) => [bead, ...modules, ...inside]);
}

/** A bead that waits for a pass stays where the last draft had it, so that a slider does not blank the picture. */
export function keepPlaces(last: LineageMap, next: LineageMap): LineageMap {
  if (last.parents.join() !== next.parents.join()) {
    return next;
  }
  const known = new Map([last.bead, ...beadsIn(last)].map((bead) => [bead.address, bead]));
  const kept = (bead: Bead): Bead =>
    bead.standing === 'waiting' ? { ...(known.get(bead.address) ?? bead), standing: 'waiting' } : bead;
  const columns = next.columns.map((column) => ({
    ...column,
    bead: kept(column.bead),
    modules: column.modules.map(kept),
    inside: column.inside.map(kept),
  }));
  return { ...next, bead: kept(next.bead), columns };
}

/** Whether some layer holds the values of a parent's layer of another number. */
export function isRestacked({ columns }: LineageMap): boolean {
  return columns.some(({ bead, layer }) => bead.parents.some((parent) => (parent.layer ?? layer) !== layer));
}

/** A weight that has a bias beside it is labelled by its last word alone, which tells nothing out of the tree. */
export function shortName({ label, path }: Bead): string {
  const name = label === 'weight' || label === 'bias' ? path.split('.').slice(-2).join('.') : label;
  return name.replace(/\.weight$/, '');
}

export function formatPlace(place: number): string {
  return place
    .toFixed(2)
    .replace(/^-(0\.00)$/, '$1')
    .replace('-', '−');
}

/** Rounding leaves a residue far below this where a result lies on the line. */
const NEGLIGIBLE = 1e-6;

/** Apart, if it is given, ends the sentence in place of the distance from the nearest mixture. */
function describePlace(bead: Bead, names: readonly string[], apart?: string): string {
  const [offset = 0, moved = 0] = [figureIn(bead, 'offset'), figureIn(bead, 'moved')];
  const [first] = bead.parents;
  const shares = sharesOf(bead, names.length);
  if (first && bead.parents.length === 1) {
    const source = names[first.parent] + (first.layer === undefined ? '' : `, layer ${first.layer}`);
    return `From ${source}, ${moved === 0 ? 'unchanged' : `changed by ${formatRatio(moved)}`}`;
  }
  if (!shares) {
    return `The parents are the same here${moved === 0 ? ', and so is the result' : `, and ${formatRatio(moved)} from the result`}`;
  }
  const parts = bead.parents.map(({ parent }) => `${formatPlace(shares[parent] ?? 0)} ${names[parent]}`);
  if (bead.signs === '') {
    const taken = bead.parents.map(({ parent }) => `${formatShare(shares[parent] ?? 0)} from ${names[parent]}`);
    return `Taken ${taken.join(', ')}`;
  }
  const left = offset < NEGLIGIBLE ? '0%' : formatRatio(offset);
  return names.length === 2
    ? `${formatPlace(shares[1] ?? 0)} of the way from ${names[0]} to ${names[1]}${apart ?? `, and ${left} off their line`}`
    : `${parts.join(' + ').replaceAll('+ −', '− ')}${apart ?? `, and ${left} left over`}`;
}

const SIGNS = {
  '': '',
  weights: 'The weights’ signs',
  'task vectors': 'The task vectors’ signs',
  mixed: 'The signs of task vectors, or else of weights,',
};

/** Whose signs a bead's conflict is between, as the start of a sentence. */
export function signsOf(bead: Bead): string {
  return SIGNS[bead.signs];
}

function describeConflict(bead: Bead): string[] {
  const [conflict, mass] = [figureIn(bead, 'conflict'), figureIn(bead, 'conflict_mass')];
  if (conflict === undefined || mass === undefined) {
    return [];
  }
  return [
    `${signsOf(bead)} conflict in ${formatShare(conflict)} of the values, with ${formatShare(mass)} of the change`,
  ];
}

const UNKNOWN = {
  none: 'It has no values to compare.',
  remote: 'Its values are not downloaded.',
  waiting: 'Waiting for a pass over its tensors.',
};

/** The place, and then the conflict. */
export function describeBead(bead: Bead, names: readonly string[], apart?: string): string[] {
  if (bead.figures.length === 0) {
    return [UNKNOWN[bead.standing === 'remote' || bead.standing === 'none' ? bead.standing : 'waiting']];
  }
  return [describePlace(bead, names, apart), ...describeConflict(bead)];
}

const CAVEATS = {
  estimate: ['An estimate, from a sample'],
  waiting: ['As it was before the last edit'],
};

/** All that the readout says. */
export function explainBead(bead: Bead, names: readonly string[]): string[] {
  const lines = describeBead(bead, names);
  if (bead.figures.length === 0) {
    return lines;
  }
  const distances = bead.parents.map(({ parent, distance }) => `${distance.text} from ${names[parent]}`);
  const caveat = bead.standing === 'estimate' || bead.standing === 'waiting' ? CAVEATS[bead.standing] : [];
  return [...lines, ...(bead.signs === '' ? [] : [`It lies ${distances.join(', ')}`]), ...caveat];
}
