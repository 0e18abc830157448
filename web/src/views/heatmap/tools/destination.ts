// Coordinates as a user types them.
import type { Layout } from '../../../api/types';
import { formatCount } from '../../../ui/format';
import type { Box } from '../geometry/box';
import { linesBox, type Span } from './regions';

export type Destination =
  /** One coordinate for each axis of the tensor. */
  | { kind: 'index'; index: number[] }
  /** Cells of the matrix that is shown. */
  | { kind: 'box'; cells: Box }
  | { kind: 'mistake'; reason: string };

const TERM = /^(-?\d+|(-?\d+)?:(-?\d+)?)$/;

/** Reads an index or a slice as NumPy does. It gives nothing for one that holds no cell. */
function spanOfTerm(term: string, length: number): Span | undefined {
  const resolve = (text: string) => (Number(text) < 0 ? Number(text) + length : Math.abs(Number(text)));
  const [first = '', last] = term.split(':');
  if (last === undefined) {
    const index = resolve(first);
    return index >= 0 && index < length ? [index, index + 1] : undefined;
  }
  const start = Math.max(resolve(first), 0);
  const end = last === '' ? length : Math.min(resolve(last), length);
  return start < end ? [start, end] : undefined;
}

function spansOf(terms: readonly string[], lengths: readonly number[]): Span[] | string {
  const spans: Span[] = [];
  for (const [k, length] of lengths.entries()) {
    const term = terms[k] ?? ':';
    const span = spanOfTerm(term, length);
    if (!span) {
      return `${term} selects nothing: that axis runs from 0 to ${formatCount(length - 1)}.`;
    }
    spans.push(span);
  }
  return spans;
}

/** Reads "7, 3", "[2, 7, 3]", "7", "0:64, -128:", "row 7" or "column 3". Any other text is no coordinate. */
export function parseDestination(text: string, shape: readonly number[], layout: Layout): Destination | undefined {
  const bare = text.trim().replace(/^[[(]\s*|\s*[\])]$/g, '');
  const [, noun, lines] = /^(row|col|column)s?\s+(\S+)$/i.exec(bare) ?? [];
  // After a noun there is one number, so a comma in it can only group its digits.
  const terms =
    lines === undefined ? bare.replace(/\s*:\s*(?=-?\d)/g, ':').split(/\s*,\s*|\s+/) : [lines.replaceAll(',', '')];
  if (!terms.every((term) => TERM.test(term))) {
    return undefined;
  }
  const isIndex = !noun && terms.length === shape.length && !bare.includes(':');
  if (!isIndex && terms.length > 2) {
    return { kind: 'mistake', reason: `Give a row and a column, or one number for each of the ${shape.length} axes.` };
  }
  const isColumn = noun ? noun.toLowerCase() !== 'row' : layout.rows === 1 && terms.length === 1;
  const spans = isIndex
    ? spansOf(terms, shape)
    : spansOf(isColumn ? [':', ...terms] : terms, [layout.rows, layout.cols]);
  if (typeof spans === 'string') {
    return { kind: 'mistake', reason: spans };
  }
  if (isIndex) {
    return { kind: 'index', index: spans.map(([start]) => start) };
  }
  const [[top, bottom] = [0, 0], cols = [0, 0]] = spans;
  return { kind: 'box', cells: { ...linesBox(layout, 'cols', ...cols), top, bottom } };
}
