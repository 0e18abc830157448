// The heatmap's part of the URL.
import { batch, computed } from '@preact/signals';
import type { Layout } from '../../api/types';
import type { ViewParam } from '../../context';
import { inspection } from '../../context';
import { formatBrush, parseBrush } from '../../context/brush';
import { isOfAbsentPlugin } from '../../context/metrics';
import { clamp } from '../../ui/clamp';
import type { Dial, Mode } from './color/mode';
import { AUTO, modes } from './color/modes';
import { type Limits, SCALES, type Scale } from './color/scale';

export const cameraParam = inspection.viewParam('camera');
export const matrixParam = inspection.viewParam('matrix');
export const multiplesParam = inspection.viewParam('multiples');
const rangeParam = inspection.viewParam('range');
const lockParam = inspection.viewParam('lock', 'model');
const scaleParam = inspection.viewParam('scale', 'model');
const shadingParam = inspection.viewParam('shading', 'model');
const outliersParam = inspection.viewParam('outliers', 'model');
const dialParams = new Map<string, ViewParam>();

export const chosenMode = computed(() => {
  const mode = modes.get(shadingParam.value ?? '');
  return mode && !mode.opens ? mode : AUTO;
});
/** The id of the chosen shading, if it is of a plugin that is not installed. */
export const absentShading = computed(() =>
  isOfAbsentPlugin(shadingParam.value ?? '') ? shadingParam.value : undefined,
);
export const chosenScale = computed(() => SCALES.find((scale) => scale === scaleParam.value));
export const marksOutliers = computed(() => outliersParam.value !== 'off');

function parseLimits(text: string | undefined): Limits | undefined {
  const limits = parseBrush(text);
  return limits && limits.low < limits.high && [limits.low, limits.high].every(Number.isFinite) ? limits : undefined;
}

export const isLocked = computed(() => parseLimits(lockParam.value) !== undefined);
/** The range that is locked, or else set for this tensor. */
export const chosenLimits = computed(() => parseLimits(lockParam.value) ?? parseLimits(rangeParam.value));

/** Without limits, the range is automatic again. */
export function setLimits(limits: Limits | undefined, locked = isLocked.peek()): void {
  const text = limits && formatBrush(limits);
  batch(() => {
    lockParam.set(locked ? text : undefined);
    rangeParam.set(locked ? undefined : text);
  });
}

/** A locked range outlasts a change of mode, unless values, shares and ratios give way to one another. */
export function setMode(mode: Mode): void {
  const [next, last] = [mode.far, chosenMode.peek().far];
  const keepsUnit = (next.kind === 'share') === (last.kind === 'share') && next.isRelative === last.isRelative;
  batch(() => {
    if (mode !== chosenMode.peek() && !(keepsUnit && isLocked.peek())) {
      setLimits(undefined);
    }
    shadingParam.set(mode === AUTO ? undefined : mode.id);
  });
}

export function setScale(scale: Scale | undefined): void {
  scaleParam.set(scale);
}

export function toggleOutliers(): void {
  outliersParam.set(marksOutliers.value ? 'off' : undefined);
}

function paramOf({ key }: Dial): ViewParam {
  const param = dialParams.get(key) ?? inspection.viewParam(key, 'model');
  dialParams.set(key, param);
  return param;
}

/** Where a dial stands, within what the layout allows. */
export function settingOf(dial: Dial, layout: Layout): number {
  const stops = dial.stops(layout);
  const written = Number(paramOf(dial).value);
  const wanted = Number.isFinite(written) ? written : dial.initial;
  return clamp(dial.isWhole ? Math.round(wanted) : wanted, Math.min(...stops), Math.max(...stops));
}

export function setDial(dial: Dial, setting: number): void {
  paramOf(dial).set(setting === dial.initial ? undefined : String(setting));
}
