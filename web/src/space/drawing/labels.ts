// Names for what is in a picture: none overlaps another, and none lies on a solid that it does not name.
import type { Sign } from '../../api/types';
import { type Cut, framesOf, isSelectedItself, type Seen } from '../detail/cut';
import { common, grown, longerSide, middleOf, rectAt } from '../geometry';
import { isLight, look } from '../look';
import type { Rect } from '../scene';
import type { Claims } from './claims';
import { type Ink, Lettering, type Tag } from './lettering';
import { placesAlongFloor, placesInCorner, placesOn, placesRound, type Setting, samplesOf } from './places';
import { fillOf } from './solids';

/** Of the closed solids and of the frames, only so many of the largest are tried. */
const MOST_TRIED = 700;
/** More selected solids than this are labelled like any other. */
const MOST_SINGLED_OUT = 3;
/** In pixels. */
const SMALLEST_NAMED = 14;
const SMALLEST_ABRIDGED = 32;
/** A solid's top is narrower than the rectangle round it. */
const ABRIDGED_SHARE = 0.8;

interface Labelling extends Setting {
  cut: Cut;
  claims: Claims;
  captions: boolean;
}

function largest(all: readonly Seen[]): Seen[] {
  const named = all.filter(({ solid, emphasis }) => solid.label !== '' && emphasis !== 'dimmed');
  // Sizes are compared coarsely, so that equals keep their order as the camera moves.
  const size = ({ rect }: Seen) => Math.round(2 * Math.log2(longerSide(rect)));
  return named.sort((a, b) => size(b) - size(a)).slice(0, MOST_TRIED);
}

export class Labels {
  private readonly lettering: Lettering;
  private readonly named = new Set<Seen>();

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly labelling: Labelling,
  ) {
    this.lettering = new Lettering(pen, look.value);
  }

  /** The selection is named whatever its size, and whatever stands before it: in its name's usual place if it can be. */
  nameSelection(): void {
    const { cut, lens, scene } = this.labelling;
    const selected = scene.namedByLayer ? [] : [...cut.opened, ...cut.closed].filter(isSelectedItself);
    // The strips of a folded matrix share one address, and need one name.
    const outermost = [...new Map(selected.toReversed().map((seen) => [seen.solid.address || seen, seen])).values()];
    const ink = { color: look.value.onAccent, plate: look.value.accent };
    for (const seen of outermost.length <= MOST_SINGLED_OUT ? largest(outermost) : []) {
      const visible = common(seen.rect, lens.rect);
      const isFrame = seen.solid.form === 'frame' || cut.opened.includes(seen);
      this.inscribe(seen, isFrame, ink);
      if (scene.packed) {
        this.tryTags(seen, true, ink, (tag) => (isFrame ? placesInCorner : placesOn)(seen, tag, this.labelling));
      }
      this.tryTags(seen, true, ink, (tag) => [
        ...(isFrame ? placesAlongFloor(seen, tag, this.labelling) : []),
        // Beside a ball, its name could lie on the next one.
        ...(seen.solid.form === 'sphere' ? placesOn(seen, tag, this.labelling) : []),
        ...placesRound(grown(visible, 1), tag),
        rectAt({ x: middleOf(visible).x, y: visible.bottom - tag.height }, tag.width, tag.height),
      ]);
    }
  }

  nameTheRest(): void {
    const { cut, scene } = this.labelling;
    const frames = largest(framesOf(cut)).sort((a, b) => a.depth - b.depth);
    const bodies = largest(cut.closed.filter(({ solid }) => solid.form !== 'frame'));
    for (const sign of cut.signs.toSorted((a, b) => a.rank - b.rank)) {
      this.writeSign(sign);
    }
    if (scene.inscribe) {
      this.leaveToScene(frames, bodies);
    } else if (scene.packed) {
      this.namePacked(frames, bodies);
    } else if (!scene.namedByLayer) {
      this.nameLoose(frames, bodies);
    }
  }

  private nameLoose(frames: Seen[], bodies: Seen[]): void {
    for (const seen of bodies) {
      this.nameOnItself(seen);
    }
    for (const seen of frames) {
      this.nameFrame(seen);
    }
    for (const seen of bodies) {
      this.nameBeside(seen);
    }
    for (const seen of bodies.filter(({ solid }) => solid.face)) {
      this.tryTags(seen, false, { color: '#fff', plate: '#000000a8' }, (tag) => placesOn(seen, tag, this.labelling));
    }
  }

  private namePacked(frames: Seen[], bodies: Seen[]): void {
    for (const seen of frames) {
      this.tryTags(seen, true, this.plateInk(), (tag) =>
        tag.caption ? [] : placesInCorner(seen, tag, this.labelling),
      );
    }
    for (const seen of bodies) {
      this.nameOnItself(seen);
    }
    for (const seen of bodies.filter((each) => !this.named.has(each) && longerSide(each.rect) >= SMALLEST_ABRIDGED)) {
      const tag = this.lettering.abridged(seen.solid.label, ABRIDGED_SHARE * (seen.rect.right - seen.rect.left));
      if (tag) {
        this.writeAt(seen, tag, this.inkOn(seen), placesOn(seen, tag, this.labelling));
      }
    }
  }

  private inkOn(seen: Seen): Ink {
    return { color: isLight(fillOf(seen, this.labelling.scene)) ? '#15161a' : '#fff' };
  }

  private plateInk(): Ink {
    return { color: look.value.text, plate: `color-mix(in srgb, ${look.value.ground} 85%, transparent)` };
  }

  private leaveToScene(frames: Seen[], bodies: Seen[]): void {
    const isFrame = new Set(frames);
    for (const seen of [...frames, ...bodies].sort((a, b) => a.depth - b.depth)) {
      if (!this.named.has(seen)) {
        this.inscribe(seen, isFrame.has(seen));
      }
    }
  }

  private inscribe(seen: Seen, isFrame: boolean, accent?: Ink): void {
    const { lens, scene, claims, captions } = this.labelling;
    const isWritten = scene.inscribe?.(seen.solid, {
      pen: this.pen,
      isFrame,
      captions,
      accent,
      project: (point) => lens.project(point),
      claim: (rect) => claims.claim(rect, seen),
    });
    if (isWritten) {
      this.named.add(seen);
    }
  }

  /** A sign of negative rank is a callout: it stands above its point, before everything. */
  private writeSign({ at, text, align, rank }: Sign): void {
    const { lens, sight, claims } = this.labelling;
    const pixel = lens.project(at);
    if (!pixel || !text) {
      return;
    }
    const tag = this.lettering.tag(text, '', rank <= 0);
    const shift = align ? { left: 0.5, right: -0.5 }[align] : 0;
    const middle = { x: pixel.x + shift * tag.width, y: rank < 0 ? pixel.y - tag.height / 2 : pixel.y };
    const rect = rectAt(middle, tag.width, tag.height);
    const isBehind = () => (sight.at(middle)?.distance ?? Infinity) < 0.995 * lens.rayAt(pixel).origin.distanceTo(at);
    if (claims.isFree(rect) && (rank < 0 || !isBehind()) && claims.claim(rect)) {
      const { text: strong, muted, ground } = look.value;
      this.lettering.write(
        tag,
        rect,
        rank < 0 ? this.plateInk() : { color: rank === 0 ? strong : muted, halo: ground },
      );
    }
  }

  /** A heatmap is left uncovered while there is room beside it. */
  private nameOnItself(seen: Seen): void {
    if (!seen.solid.face && longerSide(seen.rect) >= SMALLEST_NAMED) {
      this.tryTags(seen, false, this.inkOn(seen), (tag) => placesOn(seen, tag, this.labelling));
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
    const along = (tag: Tag, least: number) =>
      size >= least * tag.width ? placesAlongFloor(seen, tag, this.labelling) : [];
    const clear = (tag: Tag) => along(tag, tag.caption ? 1.5 : 0.6).filter((rect) => this.isClear(rect));
    this.tryTags(seen, true, ink, clear);
    this.tryTags(seen, true, this.plateInk(), (tag) => (tag.caption ? [] : along(tag, 2)));
  }

  /** Writes a solid's label with its caption, or else without, at the first of its places that is free. */
  private tryTags(seen: Seen, bold: boolean, ink: Ink, placesOf: (tag: Tag) => Rect[]): void {
    const { captions } = this.labelling;
    const { label, caption } = seen.solid;
    for (const second of captions && caption ? [caption, ''] : ['']) {
      if (this.named.has(seen)) {
        return;
      }
      const tag = this.lettering.tag(label, second, bold);
      this.writeAt(seen, tag, ink, placesOf(tag));
    }
  }

  private writeAt(seen: Seen, tag: Tag, ink: Ink, places: readonly Rect[]): void {
    const rect = places.find((place) => this.labelling.claims.claim(place, seen));
    if (rect) {
      this.lettering.write(tag, rect, ink);
      this.named.add(seen);
    }
  }

  private isClear(rect: Rect): boolean {
    const { claims, sight } = this.labelling;
    return claims.isFree(rect) && samplesOf(rect).every((pixel) => !sight.at(pixel));
  }
}
