// The lines between the nearest pairs, and from a selected expert to those most like it.
import { signal } from '@preact/signals';
import { Group } from 'three';
import type { Pair } from '../../api/types';
import { type Pixel, rectAt } from '../../space/geometry';
import { look } from '../../space/look';
import type { Frame, Layer } from '../../space/scene';
import { emphasisOf, isShown } from '../../space/tools';
import { formatScore } from '../analysis/grid';
import { type Body, isCrowd } from './sky';

interface Linked {
  bodies: ReadonlyMap<number, Body>;
  /** The most alike first. */
  pairs: readonly Pair[];
}

interface Stroke {
  color: string;
  opacity: number;
  /** In pixels. */
  width: number;
  dashes?: number[];
  isScored?: boolean;
}

/** In a crowd the stage names only the balls that have room on them. So many of the nearest pairs are named here. */
const NAMED_PAIRS = 5;
const SCORE_HEIGHT = 16;
/** How far from its line a score may stand, in pixels. The nearest free place is taken. */
const SCORE_OFFSETS = [0, -14, 14];

export class LinksLayer implements Layer {
  readonly object = new Group();
  readonly linked = signal<Linked>({ bodies: new Map(), pairs: [] });
  /** The row of the list that the pointer is over. */
  readonly pointed = signal<Pair | undefined>(undefined);

  attach(): void {}
  update(): void {}
  dispose(): void {}

  bytes(): number {
    return 0;
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    const { bodies, pairs } = this.linked.value;
    const { text, accent } = look.value;
    const selected = [...bodies.values()].filter(({ solid }) => emphasisOf(solid).endsWith('selected'));
    const isSelected = (number: number) => selected.some(({ expert }) => expert.number === number);
    pen.textAlign = 'center';
    pen.textBaseline = 'middle';
    if (isShown('links')) {
      pairs.forEach((pair, rank) => {
        const strength = 1 - rank / pairs.length;
        const stroke =
          selected.length === 2 && isSelected(pair.a) && isSelected(pair.b)
            ? { color: accent, opacity: 1, width: 3, isScored: true }
            : { color: text, opacity: 0.35 + 0.5 * strength, width: 1 + 1.5 * strength };
        this.draw(pen, frame, pair, stroke);
      });
      for (const pair of selected.length === 1 ? (selected[0]?.nearest ?? []) : []) {
        this.draw(pen, frame, pair, { color: accent, opacity: 1, width: 1.5, dashes: [4, 3], isScored: true });
      }
    }
    if (this.pointed.value) {
      this.draw(pen, frame, this.pointed.value, { color: text, opacity: 1, width: 3, isScored: true });
    }
    if (isCrowd(bodies) && isShown('labels')) {
      this.nameInCrowd(pen, frame);
    }
  }

  private nameInCrowd(pen: CanvasRenderingContext2D, frame: Frame): void {
    const { bodies, pairs } = this.linked.value;
    const ends = pairs.slice(0, NAMED_PAIRS).flatMap(({ a, b }) => [bodies.get(a), bodies.get(b)]);
    const unplaced = [...bodies.values()].filter(({ nearest }) => pairs.length > 0 && nearest.length === 0);
    for (const body of new Set([...ends, ...unplaced])) {
      if (body && emphasisOf(body.solid) === 'plain') {
        nameBeside(pen, frame, body, bodies.get(body.nearest[0]?.b ?? -1));
      }
    }
  }

  private draw(pen: CanvasRenderingContext2D, frame: Frame, { a, b, value }: Pair, stroke: Stroke): void {
    const ends = [a, b].flatMap((number) => this.linked.value.bodies.get(number) ?? []);
    const emphases = ends.map(({ solid }) => emphasisOf(solid));
    const [first, second] = ends.map((body) => discOf(body, frame));
    if (!first || !second || emphases.includes('hidden')) {
      return;
    }
    pen.globalAlpha = stroke.opacity * (emphases.includes('dimmed') ? 0.2 : 1);
    pen.strokeStyle = stroke.color;
    pen.lineWidth = stroke.width;
    pen.setLineDash(stroke.dashes ?? []);
    const length = Math.hypot(second.x - first.x, second.y - first.y);
    const along = (distance: number): Pixel => ({
      x: first.x + ((second.x - first.x) * distance) / Math.max(length, 1),
      y: first.y + ((second.y - first.y) * distance) / Math.max(length, 1),
    });
    const [from, to] = [along(first.radius), along(length - second.radius)];
    const span = length - first.radius - second.radius;
    if (span > 0) {
      pen.beginPath();
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
      pen.stroke();
    }
    if (stroke.isScored) {
      writeScore(pen, frame, formatScore(value), stroke.color, { first, second, span });
    }
  }
}

interface Disc extends Pixel {
  radius: number;
}

function discOf({ at, radius }: Body, frame: Frame): Disc | undefined {
  const middle = frame.project(at);
  return middle && { ...middle, radius: radius * frame.scaleAt(at) };
}

/** On the side away from its nearest, if that is free. */
function nameBeside(pen: CanvasRenderingContext2D, frame: Frame, body: Body, nearest: Body | undefined): void {
  const { text, ground, font } = look.value;
  const disc = discOf(body, frame);
  pen.font = `11px ${font}`;
  const width = pen.measureText(body.solid.label).width + 6;
  if (!disc || 2 * disc.radius > Math.max(width, SCORE_HEIGHT)) {
    return;
  }
  const nearestX = (nearest && frame.project(nearest.at)?.x) ?? -Infinity;
  const places = (nearestX > disc.x ? [-1, 1] : [1, -1]).map((side) => ({
    x: disc.x + side * (disc.radius + width / 2),
    y: disc.y,
  }));
  const place = places.find((middle) => frame.claim(rectAt(middle, width, SCORE_HEIGHT)));
  if (place) {
    Object.assign(pen, { globalAlpha: 1, lineWidth: 3, strokeStyle: ground, fillStyle: text });
    pen.setLineDash([]);
    pen.strokeText(body.solid.label, place.x, place.y);
    pen.fillText(body.solid.label, place.x, place.y);
  }
}

/** On the line if that is long enough, and otherwise above both balls. */
function writeScore(
  pen: CanvasRenderingContext2D,
  frame: Frame,
  score: string,
  color: string,
  { first, second, span }: { first: Disc; second: Disc; span: number },
): void {
  pen.font = `600 11px ${look.value.font}`;
  const width = pen.measureText(score).width + 8;
  const above = Math.min(first.y - first.radius, second.y - second.radius) - SCORE_HEIGHT;
  const x = (first.x + second.x) / 2;
  const y = span > width ? (first.y + second.y) / 2 : above;
  const offset = SCORE_OFFSETS.find((down) => frame.claim(rectAt({ x, y: y + down }, width, SCORE_HEIGHT)));
  if (offset === undefined) {
    return;
  }
  pen.fillStyle = look.value.ground;
  pen.beginPath();
  pen.roundRect(x - width / 2, y + offset - SCORE_HEIGHT / 2, width, SCORE_HEIGHT, 3);
  pen.fill();
  pen.fillStyle = color;
  pen.fillText(score, x, y + offset);
}
