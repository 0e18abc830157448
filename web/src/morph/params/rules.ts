// A parameter as a list of rules, and its value as a gradient.
import { formatPlural, formatValue } from '../../ui/format';
import type { Param, Rule, Value } from '../recipe';

function isRules(param: Param): param is Rule[] {
  return Array.isArray(param) && typeof param[0] === 'object';
}

export function isConditional({ filter, where }: Rule): boolean {
  return filter !== undefined || where !== undefined;
}

export function rulesOf(param: Param): Rule[] {
  return isRules(param) ? param : [{ value: param }];
}

/** A lone rule without conditions is written as its value. */
export function paramOf(rules: Rule[]): Param | undefined {
  const [first] = rules;
  if (!first) {
    return undefined;
  }
  return rules.length === 1 && !isConditional(first) ? first.value : rules;
}

/** A gradient's value at a depth from 0 to 1. Its points are evenly spaced. */
export function valueAt(points: readonly number[], depth: number): number {
  const place = depth * (points.length - 1);
  const below = Math.floor(place);
  const low = points[below] ?? 0;
  return low + (place - below) * ((points[below + 1] ?? low) - low);
}

/** Drops the digits that arithmetic on decimals leaves behind. */
export function tidy(value: number): number {
  return Number(value.toPrecision(6));
}

/** The same course through another number of points, as nearly as they can follow it. */
export function resampled(points: readonly number[], count: number): number[] {
  return Array.from({ length: count }, (_, place) => tidy(valueAt(points, place / (count - 1))));
}

function describeValue(value: Value): string {
  if (Array.isArray(value)) {
    const isShort = value.length <= 2;
    const shown = isShort ? value : [Math.min(...value), Math.max(...value)];
    return [...new Set(shown)].map((point) => formatValue(point)).join(isShort ? '→' : '…');
  }
  if (typeof value === 'boolean') {
    return value ? 'on' : 'off';
  }
  return typeof value === 'number' ? formatValue(value, 5) : value;
}

/** 0.5, 0→1, 3 rules */
export function describeParam(param: Param): string {
  return isRules(param) ? formatPlural(param.length, 'rule') : describeValue(param);
}
