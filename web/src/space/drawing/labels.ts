// Names for what is in a picture: none overlaps another, and none lies on a solid that it does not name.
import type { Sign } from '../../api/types';
import type { Lens } from '../camera/lens';
import { type Cut, framesOf, type Seen } from '../detail/cut';
import type { Sight } from '../detail/sight';
import {
  centerOf,
  clipLine,
  common,
  grown,
  longerSide,
  middleOf,
  type Pixel,
  rectAt,
  rimOf,
  sidesOf,
  sizeOf,
} from '../geometry';
import { isLight, look } from '../look';
import type { Rect, Scene } from '../scene';
import type { Claims } from './claims';
import { type Ink, Lettering, type Tag } from './lettering';
import { fillOf } from './solids';

/** Of the closed solids and of the frames, only so many of the largest are tried. */
const MOST_TRIED = 700;
/** More selected solids than this are labelled like any other. */
const MOST_SINGLED_OUT = 3;
/** In pixels. */
const GAP = 2;
const SMALLEST_NAMED = 14;

export interface Labelling {
  cut: Cut;
  lens: Lens;
  sight: Sight;
  scene: Scene;
  claims: Claims;
  captions: boolean;
}

function largest(all: readonly Seen[]): Seen[] {
  const named = all.filter(({ solid, emphasis }) => solid.label !== '' && emphasis !== 'dimmed');
  // Sizes are compared coarsely, so that equals keep their order as the camera moves.
  const size = ({ rect }: Seen) => Math.round(2 * Math.log2(longerSide(rect)));
  return named.sort((a, b) => size(b) - size(a)).slice(0, MOST_TRIED);
}

/** The middle of a rectangle, and points near its corners. */
function samplesOf(rect: Rect): Pixel[] {
  const { left, top, right, bottom } = grown(rect, -2);
  const corners = [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y })));
  return [middleOf(rect), ...corners];
}

/** Above, below, right and left of a rectangle. */
function placesRound(rect: Rect, { width, height }: Tag): Rect[] {
  const { x, y } = middleOf(rect);
  const centers = [
    { x, y: rect.top - GAP - height / 2 },
    { x, y: rect.bottom + GAP + height / 2 },
    { x: rect.right + GAP + width / 2, y },
    { x: rect.left - GAP - width / 2, y },
  ];
  return centers.map((center) => rectAt(center, width, height));
}

export class Labels {
  private readonly lettering: Lettering;
  private readonly named = new Set<Seen>();

  constructor(
    pen: CanvasRenderingContext2D,
    private readonly labelling: Labelling,
  ) {
    this.lettering = new Lettering(pen, look.value);
  }

  /** The selection is named whatever its size, and whatever stands before it. */
  nameSelection(): void {
    const { cut, lens } = this.labelling;
    const selected = [...cut.opened, ...cut.closed].filter(({ emphasis }) => emphasis === 'selected');
    const outermost = selected.filter(({ depth }) => depth === Math.min(selected[0]?.depth ?? 0, depth));
    const ink = { color: look.value.onAccent, plate: look.value.accent };
    for (const seen of outermost.length <= MOST_SINGLED_OUT ? largest(outermost) : []) {
      const visible = common(seen.rect, lens.rect);
      const isFrame = seen.solid.form === 'frame' || cut.opened.includes(seen);
      this.tryTags(seen, true, ink, (tag) => [
        ...(isFrame ? this.placesAlongFloor(seen, tag) : []),
        ...placesRound(grown(visible, 1), tag),
        rectAt({ x: middleOf(visible).x, y: visible.bottom - tag.height }, tag.width, tag.height),
      ]);
    }
  }

  nameTheRest(): void {
    const { cut } = this.labelling;
    const frames = largest(framesOf(cut));
    const bodies = largest(cut.closed.filter(({ solid }) => solid.form !== 'frame'));
    for (const sign of cut.signs.toSorted((a, b) => a.rank - b.rank)) {
      this.writeSign(sign);
    }
    for (const seen of bodies) {
      this.nameOnItself(seen);
    }
    for (const seen of frames.toSorted((a, b) => a.depth - b.depth)) {
      this.nameFrame(seen);
    }
    for (const seen of bodies) {
      this.nameBeside(seen);
    }
    for (const seen of bodies.filter(({ solid }) => solid.face)) {
      this.tryTags(seen, false, { color: '#fff', plate: '#000000a8' }, (tag) => this.placesOn(seen, tag));
    }
  }

  private writeSign({ at, text, align, rank }: Sign): void {
    const { lens, sight, claims } = this.labelling;
    const pixel = lens.project(at);
    if (!pixel || !text) {
      return;
    }
    const tag = this.lettering.tag(text, '', rank === 0);
    const shift = align ? { left: 0.5, right: -0.5 }[align] : 0;
    const rect = rectAt({ x: pixel.x + shift * tag.width, y: pixel.y }, tag.width, tag.height);
    const isBehind = () => (sight.at(pixel)?.distance ?? Infinity) < 0.995 * lens.rayAt(pixel).origin.distanceTo(at);
    if (claims.isFree(rect) && !isBehind() && claims.claim(rect)) {
      this.lettering.write(tag, rect, {
        color: rank === 0 ? look.value.text : look.value.muted,
        halo: look.value.ground,
      });
    }
  }

  /** A heatmap is left uncovered while there is room beside it. */
  private nameOnItself(seen: Seen): void {
    if (!seen.solid.face && longerSide(seen.rect) >= SMALLEST_NAMED) {
      const color = isLight(fillOf(seen, this.labelling.scene)) ? '#15161a' : '#fff';
      this.tryTags(seen, false, { color }, (tag) => this.placesOn(seen, tag));
    }
  }

  private nameBeside(seen: Seen): void {
    const { lens, sight } = this.labelling;
    const { text, ground } = look.value;
    const visible = common(seen.rect, lens.rect);
    const isRound = seen.solid.form === 'sphere';
    const before = sight.at(middleOf(visible))?.seen ?? seen;
    if (before !== seen || (!isRound && seen.depth > 0 && longerSide(visible) < SMALLEST_NAMED)) {
      return;
    }
    this.tryTags(seen, false, { color: text, halo: ground }, (tag) => {
      const isInProportion = tag.width <= (tag.caption ? 1 : 3) * longerSide(visible);
      const mayExceed = !tag.caption && (isRound || seen.depth === 0);
      return isInProportion || mayExceed ? placesRound(visible, tag).filter((rect) => this.isClear(rect)) : [];
    });
  }

  private nameFrame(seen: Seen): void {
    const { text, muted, ground } = look.value;
    const size = longerSide(seen.rect);
    const ink = { color: seen.depth === 0 ? text : muted, halo: ground };
    const along = (tag: Tag, least: number) => (size >= least * tag.width ? this.placesAlongFloor(seen, tag) : []);
    const clear = (tag: Tag) => along(tag, tag.caption ? 1.5 : 0.6).filter((rect) => this.isClear(rect));
    this.tryTags(seen, true, ink, clear);
    this.tryTags(seen, true, { color: text, plate: `color-mix(in srgb, ${ground} 85%, transparent)` }, (tag) =>
      tag.caption ? [] : along(tag, 2),
    );
  }

  /** Writes a solid's label with its caption, or else without, at the first of its places that is free. */
  private tryTags(seen: Seen, bold: boolean, ink: Ink, placesOf: (tag: Tag) => Rect[]): void {
    const { claims, captions } = this.labelling;
    const { label, caption } = seen.solid;
    for (const second of captions && caption ? [caption, ''] : ['']) {
      if (this.named.has(seen)) {
        return;
      }
      const tag = this.lettering.tag(label, second, bold);
      const rect = placesOf(tag).find((place) => claims.claim(place, seen));
      if (rect) {
        this.lettering.write(tag, rect, ink);
        this.named.add(seen);
      }
    }
  }

  private isClear(rect: Rect): boolean {
    const { claims, sight } = this.labelling;
    return claims.isFree(rect) && samplesOf(rect).every((pixel) => !sight.at(pixel));
  }

  /** The places where a text lies wholly on the visible part of a solid, on its broadest side if it can. */
  private placesOn(seen: Seen, tag: Tag): Rect[] {
    const { lens, sight, scene } = this.labelling;
    const visible = common(seen.rect, lens.rect);
    if (visible.right - visible.left < tag.width || visible.bottom - visible.top < tag.height) {
      return [];
    }
    const { x, y, z } = sizeOf(seen.box);
    const { back } = lens;
    const shown = { x: y * z * Math.abs(back.x), y: x * z * Math.abs(back.y), z: x * y * Math.abs(back.z) };
    const axes = [scene.floor ?? 'y', ...(['x', 'y', 'z'] as const).toSorted((a, b) => shown[b] - shown[a])];
    const middles = [...new Set(axes)].map((axis) =>
      lens.project({ ...centerOf(seen.box), [axis]: (back[axis] > 0 ? seen.box.max : seen.box.min)[axis] }),
    );
    const centers = seen.solid.face
      ? [1, 2].map((rows) => ({ x: middleOf(visible).x, y: visible.top + rows * tag.height }))
      : [];
    return [...centers, ...middles, middleOf(visible)]
      .flatMap((center) => (center ? [rectAt(center, tag.width, tag.height)] : []))
      .filter((rect) => samplesOf(rect).every((pixel) => sight.at(pixel)?.seen === seen));
  }

  /** Just outside and then just inside the sides of a floor: the front one first, or on a wall the top one. */
  private placesAlongFloor({ solid }: Seen, { width, height }: Tag): Rect[] {
    const { lens, scene } = this.labelling;
    const floor = scene.floor ?? 'y';
    const sides = sidesOf(rimOf(solid, floor)).flatMap(([from, to]) => {
      const ends = lens.projectLine(from, to);
      const visible = ends && clipLine(ends[0], ends[1], lens.rect);
      return visible ? [visible] : [];
    });
    const center = lens.project({ ...centerOf(solid), [floor]: solid.min[floor] }) ?? middleOf(lens.rect);
    const spots = sides.map(([from, to]) => {
      const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
      const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
      const normal = { x: (to.y - from.y) / length, y: (from.x - to.x) / length };
      const outward = Math.sign(normal.x * (middle.x - center.x) + normal.y * (middle.y - center.y)) || 1;
      const away = outward * (GAP + (Math.abs(normal.x) * width + Math.abs(normal.y) * height) / 2);
      return { middle, step: { x: normal.x * away, y: normal.y * away }, lowness: outward * normal.y };
    });
    spots.sort((a, b) => (floor === 'y' ? b.lowness - a.lowness : a.lowness - b.lowness));
    return spots.flatMap(({ middle, step }) =>
      [1, -1].map((side) => rectAt({ x: middle.x + side * step.x, y: middle.y + side * step.y }, width, height)),
    );
  }
}
