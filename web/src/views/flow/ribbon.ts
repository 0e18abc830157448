// Outputs in a row, in the order that they were made: each a heatmap of its values, under a bar for their size.
import type { Face, Link, Point, Sign, Solid, Station } from '../../api/types';
import { formatShape, formatValue } from '../../ui/format';
import type { Scale } from './scale';

/** A station fills this share of its room along the row, and the lowest bar this share of the highest. */
const FILL = 0.78;
const LEAST_RISE = 0.03;
const WIDEST = 11;
const DEEPEST = 1.6;

/** Where a ribbon lies. Its bars rise from the base, and its heatmaps hang from there. */
export interface Extent {
  left: number;
  width: number;
  base: number;
  rise: number;
  drop: number;
  /** The most that one station takes of the row. */
  widest?: number;
}

export interface Post {
  station: Station;
  bar: Solid;
  sheet: Solid | undefined;
  /** The middle of its lower edge, and of the top of its bar. */
  foot: Point;
  top: Point;
  /** The room that it has along the row. */
  pitch: number;
}

export interface Ribbon {
  posts: Post[];
  solids: Solid[];
  links: Link[];
  signs: Sign[];
}

function solidOf(id: string, station: Station, min: Point, max: Point): Solid {
  const { address, label, block, shape } = station;
  const caption = [station.class, formatShape(shape)].filter(Boolean).join(' ');
  const health = { indexed: 0, unreadable: 0, nonFinite: 0 };
  return { id, address, members: '', min, max, form: 'block', label, caption, block, health, inside: 0 };
}

function sheetOf(id: string, station: Station, origin: Point, width: number, drop: number): Solid {
  const { plane, rows, cols } = station;
  const face: Face = {
    address: plane.reference,
    matrix: plane.matrix ?? 0,
    rows: rows.length,
    cols: cols.length,
    origin,
    down: { x: 0, y: -drop, z: 0 },
    across: { x: width, y: 0, z: 0 },
  };
  const min = { x: origin.x, y: origin.y - drop, z: origin.z - width / 100 };
  return { ...solidOf(id, station, min, { ...origin, x: origin.x + width }), face };
}

function postOf(id: string, station: Station, middle: number, pitch: number, extent: Extent, scale: Scale): Post {
  const { base, rise, drop, widest = WIDEST } = extent;
  const width = Math.min(FILL * pitch, widest);
  const figure = scale.figureOf(station);
  const place = figure === null ? null : scale.placeOf(figure);
  const height = rise * (station.nonFinite > 0 ? 1 : Math.max(place ?? 0, LEAST_RISE));
  const [left, depth] = [middle - width / 2, Math.min(width, DEEPEST)];
  const bar = solidOf(
    `${id}/bar`,
    station,
    { x: left, y: base, z: -depth },
    { x: left + width, y: base + height, z: 0 },
  );
  bar.figure = { id: scale.measure, value: place, text: figure === null ? '' : formatValue(figure) };
  const origin = { x: left, y: base - drop / 12, z: 0 };
  const sheet = station.plane.ready ? sheetOf(`${id}/sheet`, station, origin, width, (11 * drop) / 12) : undefined;
  const [foot, top] = [base - drop, base + height].map((y) => ({ x: middle, y, z: 0 })) as [Point, Point];
  return { station, bar, sheet, foot, top, pitch };
}

export function ribbonOf(name: string, stations: readonly Station[], extent: Extent, scale: Scale): Ribbon {
  const { left, width, base, rise } = extent;
  const pitch = width / stations.length;
  const posts = stations.map((station, place) =>
    postOf(`${name}/${place}`, station, left + (place + 0.5) * pitch, pitch, extent, scale),
  );
  const across = (y: number, z: number): Point[] => [left, left + width].map((x) => ({ x, y, z }));
  const ticks = stations.length > 0 ? scale.gauge.ticks : [];
  const guides = ticks.slice(1).map(({ at }): Link => ({ form: 'guide', points: across(base + at * rise, -DEEPEST) }));
  return {
    posts,
    solids: posts.flatMap(({ bar, sheet }) => (sheet ? [bar, sheet] : [bar])),
    links: stations.length > 0 ? [{ form: 'flow', points: across(base, 0) }, ...guides] : [],
    signs: ticks.map(({ at, text }) => ({
      at: { x: left + width + 0.6, y: base + at * rise, z: -DEEPEST },
      text,
      rank: 2,
      align: 'left',
    })),
  };
}
