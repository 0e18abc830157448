import { Group } from 'three';
import type { Extent } from '../../api/types';
import type { Ink } from '../../space/drawing/lettering';
import { look } from '../../space/look';
import { type Cube, sheetOf } from '../../space/matmul/cube';
import { Drawing } from '../../space/matmul/drawing';
import type { Frame, Host, Layer } from '../../space/scene';
import { isShown } from '../../space/tools';
import type { Wall } from './layout';
import type { Post, Ribbon } from './ribbon';

/** In pixels: the room for each letter without which "layer 12" is written as "12", and the room that a figure needs. */
const LETTER = 7;
const LEAST_FIGURED = 34;

interface Lighting {
  wall: Wall;
  /** The place of the open stage in the pass. */
  open: number;
  names: readonly string[];
  token: number | undefined;
}

/** The line of an axis that a token has, if it has one. */
export function lineOf({ named, first = 0, length }: Extent, token: number | undefined): number | undefined {
  const line = (token ?? -1) - first;
  return named && line >= 0 && line < length ? line : undefined;
}

function firstBroken({ posts }: Ribbon): Post | undefined {
  return posts.find(({ station }) => station.nonFinite > 0);
}

/** Lights the selected token's row all along the pass, and names the stations. */
export class FlowLayer implements Layer {
  readonly object = new Group();
  private host: Host | undefined;
  private lighting: Lighting | undefined;
  private showsLabels = true;

  attach(host: Host): void {
    this.host = host;
  }

  show(lighting: Lighting): void {
    this.lighting = lighting;
    this.host?.redraw();
  }

  update(): void {
    this.showsLabels = isShown('labels');
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    if (!this.lighting) {
      return;
    }
    const { wall, token } = this.lighting;
    const drawing = new Drawing(pen, frame);
    for (const { sheet, station } of [...wall.pass.posts, ...wall.modules.posts]) {
      const row = lineOf(station.rows, token);
      if (sheet?.face && row !== undefined) {
        drawing.row(sheet.id, sheet.face, row);
      }
    }
    for (const cube of wall.cubes) {
      lightToken(drawing, cube, token);
    }
    if (this.showsLabels) {
      name(drawing, frame, this.lighting);
    }
  }

  bytes(): number {
    return 0;
  }

  dispose(): void {
    this.host = undefined;
  }
}

function lightToken(drawing: Drawing, cube: Cube, token: number | undefined): void {
  const row = lineOf(cube.product.rows, token);
  if (row !== undefined) {
    for (const side of ['left', 'result'] as const) {
      drawing.row(`${cube.number}/${side}`, sheetOf(cube, side), row);
    }
  }
}

/** The earlier a text is written, the surer it is of its place. */
function name(drawing: Drawing, frame: Frame, { wall, open, names, token }: Lighting): void {
  const { text, muted, ground, accent, onAccent, nonFinite } = look.value;
  const [strong, quiet]: [Ink, Ink] = [
    { color: text, halo: ground },
    { color: muted, halo: ground },
  ];
  const lit = { color: onAccent, plate: accent };
  const roomOf = ({ foot, pitch }: Post) => frame.scaleAt(foot) * pitch;

  for (const post of [wall.pass, wall.modules].flatMap((ribbon) => firstBroken(ribbon) ?? [])) {
    drawing.write(
      `first NaN/Inf: ${post.station.label}`,
      post.top,
      { x: 0, y: -1.3 },
      { color: ground, plate: nonFinite },
    );
  }
  const opened = wall.pass.posts[open];
  if (opened) {
    const { label, class: kind } = opened.station;
    const corner = { x: wall.frame.min.x, y: wall.frame.max.y, z: wall.frame.min.z };
    drawing.write(label, opened.foot, { x: 0, y: 1.2 }, lit);
    drawing.write([label, kind].filter(Boolean).join(' · '), corner, { x: 1.1, y: 1.1 }, strong);
  }
  for (const { posts } of [wall.pass, wall.modules]) {
    const [first] = posts;
    const row = first && lineOf(first.station.rows, token);
    if (first?.sheet && token !== undefined && row !== undefined) {
      const { min, max } = first.sheet;
      const y = max.y - ((max.y - min.y) * (row + 0.5)) / first.station.rows.length;
      drawing.write(names[token] ?? '', { x: min.x, y, z: 0 }, { x: -1, y: 0 }, lit);
    }
    for (const post of new Set([...posts.slice(-1), ...posts].filter((each) => each !== opened))) {
      const { label } = post.station;
      const short = roomOf(post) < LETTER * label.length ? label.replace(/^(.* )?layer /, '') : label;
      // Where names crowd each other, every second one goes a line lower. Numbers are left out instead.
      (short === label ? [1.2, 3] : [1.2]).some((y) => drawing.write(short, post.foot, { x: 0, y }, strong));
    }
    for (const post of posts.filter((each) => roomOf(each) >= LEAST_FIGURED && each.station.nonFinite === 0)) {
      drawing.write(post.bar.figure?.text ?? '', { ...post.top, z: post.bar.min.z }, { x: 0, y: -0.8 }, quiet);
    }
  }
}
