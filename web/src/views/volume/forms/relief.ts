// One matrix on the floor: whole, folded into strips, or split by head.
import { formatCount } from '../../../ui/format';
import { powerOfTwoFrom } from '../../../ui/rounding';
import type { Slice } from '../../attention/layout';
import { sidesOf } from '../../heatmap/geometry/ticks';
import { narrowed, type Window } from '../window';
import { attentionAxes } from './attention';
import {
  type Arrangement,
  boundsOf,
  boxIn,
  FIXED,
  FLAT_CELL,
  type Form,
  finished,
  groupsOf,
  type Specimen,
} from './form';
import type { Division, Split } from './heads';
import { edgesOf, groupMarks, rulerOn, signOn, unitSigns } from './signs';

const AXIS = { rows: 1, cols: 2 } as const;
/** A matrix is folded once it is so many times longer than wide, and has so many lines. */
const FOLDS = { from: 7, lines: 64 };
/** The gap between heads, as a share of all their lines. That between groups is so many times wider. */
const HEAD_GAP = 0.32;
const GROUP_GAP = 2.5;

function flatOf({ shape, tensor: { axes, layout }, matrix }: Specimen): Arrangement & { whole: Window } {
  const sides = sidesOf(shape, axes, layout);
  const whole = [
    { start: matrix, length: 1 },
    { start: 0, length: layout.rows },
    { start: 0, length: layout.cols },
  ];
  const [rows = '', cols = ''] = [sides.rows, sides.cols].map(({ title }) => title.replace(/, by .*/, ''));
  return {
    kind: 'relief',
    shaping: [[layout.matrices], [layout.rows], [layout.cols]],
    courses: [FIXED, { name: rows, along: 'z', stride: 1 }, { name: cols, along: 'x', stride: 1 }],
    cell: FLAT_CELL,
    panels: [{ window: whole, origin: { x: 0, y: 0, z: 0 } }],
    units: [],
    whole,
  };
}

/** Strips are a power of two long, so that their blocks are those of the index. */
function folded(specimen: Specimen, side: 'rows' | 'cols'): Form {
  const { whole, ...flat } = flatOf(specimen);
  const { layout } = specimen.tensor;
  const [long, short] = side === 'rows' ? [layout.rows, layout.cols] : [layout.cols, layout.rows];
  const pitch = short + Math.ceil(short / 6);
  const lines = Math.max(powerOfTwoFrom(Math.sqrt(long * pitch) * (side === 'rows' ? 0.6 : 0.9)), long / 512);
  const length = powerOfTwoFrom(lines);
  const panels = Array.from({ length: Math.ceil(long / length) }, (_, strip) => ({
    window: narrowed(whole, AXIS[side], strip * length, Math.min(length, long - strip * length)),
    origin: { x: 0, y: 0, z: 0, [side === 'rows' ? 'x' : 'z']: strip * pitch },
  }));
  const arrangement = { ...flat, panels };
  const bounds = boundsOf(arrangement);
  const { left, front } = edgesOf(bounds);
  const [beside, lengthwise] = side === 'rows' ? [front, left] : [left, front];
  const starts = panels.map((panel, strip) =>
    signOn(beside, boxIn(arrangement, panel, panel.window), formatCount(strip * length), 2),
  );
  const title = `${flat.courses[AXIS[side]]?.name}, in strips of ${formatCount(length)}`;
  const offsets = rulerOn(lengthwise, arrangement, AXIS[side])
    .slice(0, -1)
    .map((sign) => ({ ...sign, text: `+${sign.text}` }));
  return finished(arrangement, [...starts, ...offsets, signOn(front, bounds, title, 1, 3.6)]);
}

/** One head of attention, cut down to the chosen queries and keys. */
function slicedOf(specimen: Specimen, slice: Slice): Arrangement {
  const flat = flatOf(specimen);
  const { window, names, labels } = attentionAxes(specimen, slice);
  return {
    ...flat,
    courses: flat.courses.map((course, axis) =>
      axis > 0 ? { ...course, name: names[axis] ?? '', labelOf: labels?.[axis] } : course,
    ),
    panels: flat.panels.map((panel) => ({ ...panel, window: narrowed(window, 0, specimen.matrix) })),
  };
}

export function reliefOf(specimen: Specimen): Form {
  const { rows, cols } = specimen.tensor.layout;
  if (!specimen.slice && Math.max(rows, cols) > Math.max(FOLDS.from * Math.min(rows, cols), FOLDS.lines)) {
    return folded(specimen, rows > cols ? 'rows' : 'cols');
  }
  const flat = specimen.slice ? slicedOf(specimen, specimen.slice) : flatOf(specimen);
  const { left, front } = edgesOf(boundsOf(flat));
  return finished(flat, [...rulerOn(left, flat, AXIS.rows), ...rulerOn(front, flat, AXIS.cols)]);
}

/** The parts of a fused projection, if they all have the same heads. */
function equalParts({ divisions }: Split): Division[][] | undefined {
  const parts = groupsOf(divisions).map(([, heads]) => heads);
  const [first = []] = parts;
  const isPart = (heads: Division[]) => heads.length === first.length && heads[0]?.label.endsWith(' head 0');
  return parts.length > 1 && parts.every(isPart) ? parts : undefined;
}

/** A grid of heads by parts, so that each head's q, k and v line up. */
function partsOf(specimen: Specimen, side: Split['side'], parts: Division[][]): Form {
  const { whole, ...flat } = flatOf(specimen);
  const other = specimen.tensor.layout[side === 'rows' ? 'cols' : 'rows'];
  const [byHead, byPart] = side === 'rows' ? ['z', 'x'] : ['x', 'z'];
  const size = Math.max(...parts.flat().map(({ length }) => length));
  const pitch = { head: Math.ceil(size * (1 + HEAD_GAP)), part: other + Math.min(size, 2 * other) };
  const units = parts.flatMap((heads, part) =>
    heads.map(({ start, length, ...named }, head) => ({
      ...named,
      window: narrowed(whole, AXIS[side], start, length),
      origin: { x: 0, y: 0, z: 0, [byHead]: head * pitch.head, [byPart]: part * pitch.part },
    })),
  );
  const arrangement: Arrangement = { ...flat, kind: 'heads', panels: units, units };
  const bounds = boundsOf(arrangement);
  const { left, front } = edgesOf(bounds);
  const [headEdge, partEdge] = side === 'rows' ? [left, front] : [front, left];
  const { signs, links } = groupMarks(partEdge, arrangement);
  const numbers = unitSigns(headEdge, arrangement, ({ label }) => label.replace(/.* /, '')).slice(0, parts[0]?.length);
  return finished(arrangement, [...signs, ...numbers, signOn(headEdge, bounds, 'head', 1, 3.6)], links);
}

export function headsOf(specimen: Specimen, split: Split): Form {
  const { side, divisions } = split;
  const parts = equalParts(split);
  if (parts) {
    return partsOf(specimen, side, parts);
  }
  const { whole, ...flat } = flatOf(specimen);
  // A bias has one row, and its heads compare best one behind the other.
  const isVector = specimen.tensor.layout.rows === 1;
  const direction = side === 'rows' || isVector ? 'z' : 'x';
  const lines = isVector ? divisions.length : specimen.tensor.layout[side];
  const gap = isVector ? 1 : Math.ceil((HEAD_GAP * lines) / Math.max(divisions.length, 4));
  let position = 0;
  const units = divisions.map(({ start, length, label, group, tag }, number) => {
    const before = divisions[number - 1];
    position += before ? (isVector ? 1 : before.length) + gap * (before.group === group ? 1 : GROUP_GAP) : 0;
    const origin = { x: 0, y: 0, z: 0, [direction]: position };
    return { window: narrowed(whole, AXIS[side], start, length), origin, label, group, tag };
  });
  const arrangement: Arrangement = { ...flat, kind: 'heads', panels: units, units };
  const { left, right, front, back } = edgesOf(boundsOf(arrangement));
  if (direction === 'z') {
    const { signs, links } = groupMarks(right, arrangement);
    const ruler = rulerOn(front, arrangement, AXIS.cols);
    return finished(arrangement, [...signs, ...unitSigns(left, arrangement), ...ruler], links);
  }
  const { signs, links } = groupMarks(back, arrangement);
  const isCrowded = units.length > 10;
  const names = unitSigns(front, arrangement, ({ label }) => (isCrowded ? label.replace(/.* /, '') : label));
  const title = isCrowded ? [signOn(front, boundsOf(arrangement), 'head', 1, 3)] : [];
  return finished(arrangement, [...signs, ...names, ...title, ...rulerOn(left, arrangement, AXIS.rows)], links);
}
