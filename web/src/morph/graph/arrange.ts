// Where the boxes stand: in columns from the inputs to the result, unless the user has moved them.
import type { Recipe } from '../recipe';
import { type Box, heightOf, type Point, RESULT, SIZES, sourcesOfBox } from './boxes';

type Places = ReadonlyMap<string, Point>;

const gaps = { x: 56, y: 18 };
const pitch = SIZES.width + gaps.x;

/** Each box comes after its sources, and those in the order of its sockets, so that few wires cross. */
function ordered(boxes: readonly Box[]): Box[] {
  const named = new Map(boxes.map((box) => [box.name, box]));
  const order: Box[] = [];
  const visit = (name: string): void => {
    const box = named.get(name);
    if (box) {
      named.delete(name);
      sourcesOfBox(box).forEach(visit);
      order.push(box);
    }
  };
  [RESULT, ...boxes.map(({ name }) => name)].forEach(visit);
  return order;
}

/** A box stands after all its sources. An input stands just before the first box that reads it. */
function columnsOf(order: readonly Box[]): Map<string, number> {
  const columns = new Map<string, number>();
  const columnOf = (name: string) => columns.get(name) ?? 0;
  for (const box of order) {
    columns.set(box.name, box.kind === 'input' ? 0 : 1 + Math.max(0, ...sourcesOfBox(box).map(columnOf)));
  }
  for (const { name } of order.filter(({ kind }) => kind === 'input')) {
    const readers = order.filter((box) => sourcesOfBox(box).includes(name)).map((box) => columnOf(box.name));
    columns.set(name, readers.length > 0 ? Math.min(...readers) - 1 : 0);
  }
  return columns;
}

/** The boxes that have a place so far. */
class Floor {
  readonly places = new Map<string, Point>();
  private readonly taken: (Point & { height: number })[] = [];

  put(box: Box, place: Point): void {
    this.places.set(box.name, place);
    this.taken.push({ ...place, height: heightOf(box) });
  }

  /** Puts a box at a place, or as far under it as it must go to touch no other. */
  drop(box: Box, { x, y }: Point): void {
    const inLine = this.taken.filter((other) => Math.abs(other.x - x) < SIZES.width + gaps.y);
    let top = Math.round(y);
    for (const other of inLine.sort((a, b) => a.y - b.y)) {
      if (top < other.y + other.height + gaps.y && other.y < top + heightOf(box) + gaps.y) {
        top = other.y + other.height + gaps.y;
      }
    }
    this.put(box, { x, y: top });
  }
}

/** The top at which a box's sockets lie level with the outlets of its sources, on average. A chain stays in one row. */
function levelWith(box: Box, places: Places): number {
  const [only, ...others] = sourcesOfBox(box);
  if (only !== undefined && others.length === 0) {
    return places.get(only)?.y ?? 0;
  }
  const tops = box.rows.flatMap(({ from }, row) => {
    const source = from === undefined ? undefined : places.get(from);
    return source ? [source.y - SIZES.head / 2 - SIZES.padding - (row + 0.5) * SIZES.row] : [];
  });
  return tops.reduce((sum, top) => sum + top, 0) / (tops.length || 1);
}

/** A box that the layout does not name goes beside its sources, and the result always does. */
export function arrange(boxes: readonly Box[], layout: Recipe['layout'] = {}): Places {
  const order = ordered(boxes);
  const columns = columnsOf(order);
  const moved = new Map(Object.entries(layout).filter(([name]) => columns.has(name)));
  const floor = new Floor();
  for (const box of order) {
    const [x, y] = moved.get(box.name) ?? [];
    if (x !== undefined && y !== undefined) {
      floor.put(box, { x, y });
    }
  }
  const columnOf = ({ name }: Box) => columns.get(name) ?? 0;
  const lateness = (box: Box) => 2 * columnOf(box) + Number(box.kind === 'input');
  const rest = order.filter(({ name }) => !moved.has(name)).sort((a, b) => lateness(a) - lateness(b));
  for (const box of rest) {
    const lefts = sourcesOfBox(box).flatMap((name) => floor.places.get(name)?.x ?? []);
    const x = moved.size > 0 && lefts.length > 0 ? Math.max(...lefts) + pitch : columnOf(box) * pitch;
    floor.drop(box, { x, y: levelWith(box, floor.places) });
  }
  return floor.places;
}

/** The layout that holds every box where it stands, but for one. */
export function layoutWith(places: Places, name: string, to: Point): Recipe['layout'] {
  const all = [...new Map(places).set(name, to)].filter(([each]) => each !== RESULT || name === RESULT);
  return Object.fromEntries(all.map(([each, { x, y }]) => [each, [Math.round(x), Math.round(y)]]));
}

/** The box that an arrow key leads to: the nearest that way, where straying sideways counts double. */
export function neighbourOf(places: Places, name: string, way: Point): string | undefined {
  const from = places.get(name) ?? { x: 0, y: 0 };
  const ahead = [...places].flatMap(([other, { x, y }]) => {
    const along = (x - from.x) * way.x + (y - from.y) * way.y;
    const across = Math.abs((x - from.x) * way.y + (y - from.y) * way.x);
    const isThatWay = way.x !== 0 ? along > SIZES.width / 2 : along > 0 && across < SIZES.width;
    return isThatWay ? [{ other, distance: along + 2 * across }] : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.other;
}
