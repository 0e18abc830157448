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

/** One range of magnitudes for all tensors. A norm's gains or a mask would stretch it, so they count only if alone. */
export function sharedLimits(sheets: readonly Sheet[]): Limits | undefined {
  const known = sheets.filter(({ rms }) => rms > 0 && Number.isFinite(rms));
  const matrices = known.filter(isWeightMatrix);
  const sorted = Float64Array.from(matrices.length > 0 ? matrices : known, ({ rms }) => rms).sort();
  const [low, high] = [0.02, 0.98].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  if (low === undefined || high === undefined) {
    return undefined;
  }
  return { low: twoDigits(low / HEADROOM), high: twoDigits(high * HEADROOM), magnitudes: true };
}

function limitsFor({ kind, tone }: Shading, shared: Limits | undefined): Limits | undefined {
  if (isLocked.value) {
    return chosenLimits.value;
  }
  if (shared && tone && kind === 'magnitude') {
    return { ...shared, low: 0 };
  }
  return shared && kind === 'signed' ? { ...shared, high: twoDigits(shared.high * SIGNED_REACH) } : shared;
}

/** Cells are signed once they are this wide and high, in pixels. */
const VISIBLE_CELL = 2.5;

/** Without shared limits, each level of a tensor has the range that the 2D view would give it. */
export function keyOf({ sheet, view }: Shown, patch: Patch, shared: Limits | undefined): Key {
  const { far, near } = shadingsOf(faceMode.value, sheet.anatomy?.isChange ?? false);
  const isNear = sameLevels(patch, CELL_LEVELS) && view.rows.scale * view.cols.scale >= VISIBLE_CELL ** 2;
  const shading = isNear ? near : far;
  const wishes = { scale: chosenScale.value, limits: limitsFor(shading, shared) };
  const levels = { rowLevel: patch.rowLevel, colLevel: patch.colLevel };
  return { shading, levels, coloring: sheet.ranges.coloringOf(shading, wishes, levels, sheet.atHand) };
}
