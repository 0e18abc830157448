// The texts and marks over the picture that belong to no solid.
import type { Point } from '../../api/types';
import { type Pixel, rectAt } from '../../space/geometry';
import { look } from '../../space/look';
import type { Frame } from '../../space/scene';
import { emphasisOf, isShown } from '../../space/tools';
import { formatShare } from '../../ui/format';
import { figureIn, formatPlace, shortName } from './beads';
import { railColor } from './colors';
import type { Column, Layout } from './layout';
import { HEIGHT, LENGTH } from './section';
import { STRIP_HEIGHT, type Strip } from './strips';

/** A drag that is under way. */
export interface Pulling {
  from: Point;
  to: Point;
  parent: number;
  amount: number;
}

/** In pixels. */
const LINE = 16;
const TITLE_RISE = 5;
const NARROWEST_SLOT = 14;
const LONGEST_NAME = 26;
const SLANT = Math.PI / 6;

export function write(pen: CanvasRenderingContext2D, text: string, { x, y }: Pixel, color: string): void {
  pen.strokeStyle = look.value.ground;
  pen.lineWidth = 3;
  pen.lineJoin = 'round';
  pen.strokeText(text, x, y);
  pen.fillStyle = color;
  pen.fillText(text, x, y);
}

/** At the first of the places, by its left end, that is free. */
function writeFreely(pen: CanvasRenderingContext2D, frame: Frame, text: string, places: Pixel[], color: string): void {
  const { width } = pen.measureText(text);
  const place = places.find(({ x, y }) => frame.claim(rectAt({ x: x + width / 2, y }, width + 4, LINE)));
  if (place) {
    write(pen, text, place, color);
  }
}

/** Keeps later texts off one that slants, and that is written whether or not its place is free. */
function reserve(frame: Frame, start: Pixel, angle: number, width: number): void {
  for (let along = LINE / 4; along < width; along += LINE) {
    const middle = { x: start.x + along * Math.cos(angle), y: start.y + along * Math.sin(angle) };
    frame.claim(rectAt(middle, LINE / 2, LINE / 2));
  }
}

function nameRails(pen: CanvasRenderingContext2D, frame: Frame, { rails, map }: Layout): void {
  pen.font = `600 13px ${look.value.font}`;
  rails.forEach((rail, parent) => {
    const name = map.parents[parent] ?? '';
    const side = rail.y < HEIGHT / 2 ? 1 : -1;
    // Close up, the rail's start is out of sight, and its name moves along.
    const places = Array.from(
      { length: 50 },
      (_, step) => frame.project({ ...rail, x: (LENGTH * step) / 50 }) ?? [],
    ).flat();
    const outside = places.map(({ x, y }) => ({ x, y: y + side * LINE }));
    const inside = places.map(({ x, y }) => ({ x: x + 4, y: y - side * LINE }));
    const before = places.slice(0, 1).map(({ x, y }) => ({ x: x - pen.measureText(name).width - 8, y }));
    writeFreely(pen, frame, name, [...before, ...outside, ...inside], railColor(parent));
  });
}

/** The names slant, since an opened column has only a few letters' width for each. */
function nameInside(pen: CanvasRenderingContext2D, frame: Frame, { placed }: Column, top: Point): void {
  let last: Pixel | undefined;
  for (const { bead, x } of placed) {
    const foot = frame.project({ ...top, x });
    if (foot && (!last || Math.hypot(foot.x - last.x, foot.y - last.y) >= NARROWEST_SLOT)) {
      const name = shortName(bead);
      const isSelected = emphasisOf({ address: bead.address, members: '' }) === 'selected';
      const color = isSelected ? look.value.accent : look.value.muted;
      const text = name.length > LONGEST_NAME ? `…${name.slice(-LONGEST_NAME)}` : name;
      pen.save();
      pen.translate(foot.x, foot.y - 9);
      pen.rotate(-SLANT);
      write(pen, text, { x: 0, y: 0 }, color);
      pen.restore();
      reserve(frame, { x: foot.x, y: foot.y - 9 }, -SLANT, pen.measureText(text).width);
      last = foot;
    }
  }
}

/** A title leans with its strip, so that it never crosses the bars. */
function nameStrip(pen: CanvasRenderingContext2D, frame: Frame, { title, floor }: Strip): void {
  const [start, next] = [0, 1].map((x) => frame.project({ x, y: floor + STRIP_HEIGHT, z: 0 }));
  if (start && next && next.x > start.x) {
    const angle = Math.atan2(next.y - start.y, next.x - start.x);
    const left = { x: start.x, y: start.y - TITLE_RISE };
    pen.save();
    pen.translate(left.x, left.y);
    pen.rotate(angle);
    write(pen, title, { x: 0, y: 0 }, look.value.muted);
    pen.restore();
    reserve(frame, left, angle, pen.measureText(title).width);
  }
}

interface Run {
  parent: number;
  first: number;
  last: number;
  left: number;
  right: number;
}

/** The stretches of layers that follow each other in one parent. */
function runsOf(columns: readonly Column[]): Run[] {
  const runs: Run[] = [];
  for (const { bead, left, right } of columns) {
    const [source, other] = bead.parents;
    const run = runs.at(-1);
    if (source?.layer === undefined || other) {
      continue;
    }
    if (run?.parent === source.parent && run.last + 1 === source.layer && run.right === left) {
      Object.assign(run, { last: source.layer, right });
    } else {
      runs.push({ parent: source.parent, first: source.layer, last: source.layer, left, right });
    }
  }
  return runs;
}

function nameRuns(pen: CanvasRenderingContext2D, frame: Frame, { columns, rails, map }: Layout): void {
  for (const { parent, first, last, left, right } of runsOf(columns)) {
    const rail = rails[parent];
    const middle = rail && frame.project({ ...rail, x: (left + right) / 2 });
    if (middle) {
      const text = `${map.parents[parent]}, ${first === last ? `layer ${first}` : `layers ${first}–${last}`}`;
      const y = middle.y + (rail.y < HEIGHT / 2 ? -LINE : LINE);
      writeFreely(pen, frame, text, [{ x: middle.x - pen.measureText(text).width / 2, y }], railColor(parent));
    }
  }
}

/** A bead that lies further out than it is drawn says where. */
function markCut(pen: CanvasRenderingContext2D, frame: Frame, { placed }: Layout): void {
  for (const { bead, spot } of placed) {
    const middle = spot?.isCut && frame.project(spot.at);
    if (middle) {
      const position = figureIn(bead, 'position');
      const text = position === undefined ? 'beyond' : formatPlace(position);
      const outwards = (position ?? 0) < 0 ? LINE : -LINE;
      const x = middle.x - pen.measureText(text).width / 2;
      const places = [outwards, -outwards].map((by) => ({ x, y: middle.y + by }));
      writeFreely(pen, frame, text, places, look.value.text);
    }
  }
}

function markPull(
  pen: CanvasRenderingContext2D,
  frame: Frame,
  { from, to, parent, amount }: Pulling,
  name: string,
): void {
  const [start, end] = [frame.project(from), frame.project(to)];
  if (!start || !end) {
    return;
  }
  pen.strokeStyle = railColor(parent);
  pen.lineWidth = 2;
  pen.beginPath();
  pen.moveTo(start.x, start.y);
  pen.lineTo(end.x, end.y);
  pen.moveTo(end.x + 9, end.y);
  pen.arc(end.x, end.y, 9, 0, 2 * Math.PI);
  pen.stroke();
  pen.font = `600 12px ${look.value.font}`;
  const text = `${formatShare(amount)} of the way to ${name}`;
  const places = [end.x + 16, end.x - 16 - pen.measureText(text).width].map((x) => ({ x, y: end.y - LINE }));
  writeFreely(pen, frame, text, places, railColor(parent));
}

export function writeNames(
  pen: CanvasRenderingContext2D,
  frame: Frame,
  { layout, strips }: { layout: Layout; strips: readonly Strip[] },
  pulling?: Pulling,
): void {
  pen.textAlign = 'left';
  pen.textBaseline = 'middle';
  if (pulling) {
    markPull(pen, frame, pulling, layout.map.parents[pulling.parent] ?? '');
  }
  if (!isShown('labels')) {
    return;
  }
  // Texts that have only one place come first.
  pen.font = `11px ${look.value.font}`;
  for (const strip of strips) {
    nameStrip(pen, frame, strip);
  }
  const top = { x: 0, y: HEIGHT, z: layout.rails.find(({ y }) => y > 0.99 * HEIGHT)?.z ?? 0 };
  for (const column of layout.columns.filter(({ isOpen }) => isOpen)) {
    nameInside(pen, frame, column, top);
  }
  if (strips.some(({ id }) => id === 'source')) {
    nameRuns(pen, frame, layout);
  }
  nameRails(pen, frame, layout);
  pen.font = `11px ${look.value.font}`;
  markCut(pen, frame, layout);
}
