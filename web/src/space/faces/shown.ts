// From the solids of a frame to the faces that are drawn, each with the patches that it has and those that it wants.
import type { Solid } from '../../api/types';
import { expressionOf } from '../../context/spot';
import { blockSize, type Levels, type PatchKey } from '../../views/heatmap/data/patch';
import type { Layer as Piece } from '../../views/heatmap/geometry/levels';
import type { Emphasis } from '../scene';
import type { Library, Wish } from './library';
import { piecesOf } from './mosaic';
import type { Placement } from './placement';
import { Budget, blocksIn, levelsFor, MOST_VALUES, valuesFor } from './plan';
import type { Sheet } from './sheet';

/** Beyond so many, the smallest stay plain. */
export const MOST_FACES = 2048;

export interface Placed extends Placement {
  solid: Solid;
  emphasis: Emphasis;
}

export interface Shown extends Placed {
  sheet: Sheet;
  /** The best first. There are none until the overview has come. */
  pieces: Piece[];
}

/** The strips of a folded matrix would look unrelated if perspective gave them different levels. */
function inStep(levels: Levels, leading: Levels | undefined): Levels {
  const isClose = (key: keyof Levels) => leading !== undefined && Math.abs(leading[key] - levels[key]) <= 1;
  return leading && isClose('rowLevel') && isClose('colLevel') ? leading : levels;
}

function isOverviewEnough({ overview, anatomy }: Sheet, levels: Levels): boolean {
  if (!overview || !anatomy) {
    return true;
  }
  const [has, wants] = [blockSize(overview), blockSize(levels)];
  const isSharp = (axis: 'rows' | 'cols') => Math.min(has[axis], anatomy.layout[axis]) <= wants[axis];
  return isSharp('rows') && isSharp('cols');
}

/** The largest faces may have their tensors indexed out of turn. The very largest always may, if it is stored. */
function overviewWishes(shown: readonly Shown[]): Wish[] {
  const wishes = new Map<Sheet, Wish>();
  let spent = 0;
  for (const { sheet, face } of shown) {
    if (!wishes.has(sheet)) {
      const values = face.rows * face.cols;
      const mayRead = spent + values <= MOST_VALUES || (wishes.size === 0 && expressionOf(face.address) === undefined);
      // What the index holds comes first, and reading begins once it is known to be needed.
      const reads = mayRead && sheet.state === 'unindexed';
      spent += mayRead ? values : 0;
      wishes.set(sheet, { sheet, mayRead: reads, blocks: 0, values: reads ? values : 0 });
    }
  }
  return [...wishes.values()];
}

/** Covers the largest faces with what is at hand, and asks the library for what they lack. */
export function show(placed: readonly Placed[], library: Library): Shown[] {
  const budget = new Budget();
  const leading = new Map<Sheet, Levels>();
  const wishes: Wish[] = [];

  function piecesFor(placement: Placement, sheet: Sheet): Piece[] {
    if (!sheet.anatomy || !sheet.overview) {
      return [];
    }
    const { indexLevel, layout } = sheet.anatomy;
    const levels = inStep(levelsFor(placement.view, indexLevel), leading.get(sheet));
    leading.set(sheet, leading.get(sheet) ?? levels);
    const keys: PatchKey[] = isOverviewEnough(sheet, levels)
      ? []
      : budget.grant(sheet.id, placement, levels, indexLevel);
    for (const key of keys) {
      wishes.push({
        sheet,
        key,
        mayRead: true,
        blocks: blocksIn(key, layout),
        values: valuesFor(key, layout, indexLevel),
      });
    }
    return piecesOf(placement.visible, sheet.bestFirst(keys, levels));
  }

  const largest = placed.toSorted((a, b) => b.pixels - a.pixels).slice(0, MOST_FACES);
  const shown = largest.map((each) => {
    const sheet = library.sheetOf(each.face);
    return { ...each, sheet, pieces: piecesFor(each, sheet) };
  });
  library.want([...overviewWishes(shown), ...wishes]);
  return shown;
}
