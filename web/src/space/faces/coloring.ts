// Chooses what the colours of each patch stand for.
import { shadingsOf } from '../../views/heatmap/color/change';
import { type Limits, twoDigits } from '../../views/heatmap/color/scale';
import type { Shading } from '../../views/heatmap/color/shading';
import { CELL_LEVELS, type Patch, sameLevels } from '../../views/heatmap/data/patch';
import type { Key } from '../../views/heatmap/drawing/scene';
import { chosenLimits, chosenScale, isLocked } from '../../views/heatmap/settings';
import { faceMode } from './settings';
import type { Sheet } from './sheet';
import type { Shown } from './shown';

/** A shared range reaches this far beyond the quietest and the loudest matrix, to leave room for their blocks. */
const HEADROOM = 1.5;
/** Signed values reach about this many times further than their RMS. */
const SIGNED_REACH = 2;

function isWeightMatrix({ anatomy }: Sheet): boolean {
  return anatomy !== undefined && !anatomy.buffer && Math.min(anatomy.layout.rows, anatomy.layout.cols) > 1;
}

/** Changes are far smaller than values, so each kind has a range of its own. */
export interface SharedLimits {
  values: Limits | undefined;
  changes: Limits | undefined;
}

export function sharedLimits(sheets: readonly Sheet[]): SharedLimits {
  const changes = limitsOver(sheets.filter(({ anatomy }) => anatomy?.isChange));
  return {
    values: limitsOver(sheets.filter(({ anatomy }) => !anatomy?.isChange)),
    changes: changes && { ...changes, low: 0 },
  };
}

/** One range of magnitudes for all tensors. A norm's gains or a mask would stretch it, so they count only if alone. */
function limitsOver(sheets: readonly Sheet[]): Limits | undefined {
  const known = sheets.filter(({ rms }) => rms > 0 && Number.isFinite(rms));
  const matrices = known.filter(isWeightMatrix);
  const sorted = Float64Array.from(matrices.length > 0 ? matrices : known, ({ rms }) => rms).sort();
  const [low, high] = [0.02, 0.98].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  if (low === undefined || high === undefined) {
    return undefined;
  }
  return { low: twoDigits(low / HEADROOM), high: twoDigits(high * HEADROOM), magnitudes: true };
}

function limitsFor({ kind }: Shading, shared: Limits | undefined): Limits | undefined {
  if (isLocked.value) {
    return chosenLimits.value;
  }
  return shared && kind === 'signed' ? { ...shared, high: twoDigits(shared.high * SIGNED_REACH) } : shared;
}

/** Cells are signed once they are this wide and high, in pixels. */
const VISIBLE_CELL = 2.5;

function showsCells({ pieces, view }: Shown): boolean {
  const isLarge = view.rows.scale * view.cols.scale >= VISIBLE_CELL ** 2;
  return isLarge && pieces.some(({ patch }) => sameLevels(patch, CELL_LEVELS));
}

/** A picture has one legend, so all its faces turn to signed values together: when most of their area shows cells. */
export function isCloseUp(faces: readonly Shown[]): boolean {
  const areaOf = (some: readonly Shown[]) => some.reduce((sum, { pixels }) => sum + pixels, 0);
  const drawn = faces.filter(({ pieces }) => pieces.length > 0);
  return areaOf(drawn.filter(showsCells)) > areaOf(drawn) / 2;
}

/** Without shared limits, each level of a tensor has the range that the 2D view would give it. */
export function keyOf(
  sheet: Sheet,
  patch: Patch,
  isNear: boolean,
  shared: SharedLimits | undefined,
  twin?: Sheet,
): Key {
  const { far, near } = shadingsOf(faceMode.value, sheet.anatomy?.isChange ?? false);
  const shading = isNear ? near : far;
  const wishes = {
    scale: chosenScale.value,
    limits: limitsFor(shading, shading.tone ? shared?.changes : shared?.values),
  };
  const levels = { rowLevel: patch.rowLevel, colLevel: patch.colLevel };
  const [first, second] = twin && twin.address < sheet.address ? [twin, sheet] : [sheet, twin];
  const atHand = second ? [...first.atHand, ...second.atHand] : first.atHand;
  return { shading, levels, coloring: first.ranges.coloringOf(shading, wishes, levels, atHand) };
}

/** Pairs the A and the B of each change, which are drawn on one range so that a change of scale shows. */
export function twinsAmong(faces: readonly Shown[]): Map<Sheet, Sheet> {
  const firsts = new Map<string, Sheet>();
  const twins = new Map<Sheet, Sheet>();
  for (const { sheet } of faces.filter(({ sheet }) => sheet.anatomy?.sideOf)) {
    const id = `${sheet.matrix}/${sheet.anatomy?.sideOf}`;
    const first = firsts.get(id) ?? sheet;
    firsts.set(id, first);
    if (first !== sheet) {
      twins.set(first, sheet).set(sheet, first);
    }
  }
  return twins;
}
