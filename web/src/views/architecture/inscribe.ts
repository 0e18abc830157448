// Labels as on a circuit board: a group's along the back of its floor, where the layout keeps room, and a slab's on it.
import type { Point, Solid } from '../../api/types';
import { type Ink, Lettering, type Tag } from '../../space/drawing/lettering';
import { centerOf, type Pixel, rectAt, sizeOf } from '../../space/geometry';
import { look } from '../../space/look';
import type { Rect, Sheet } from '../../space/scene';

/** In pixels. A line of text takes less room than its tag, which is padded. */
const LINE = 10;
const PADDING = 6;
const HIGHEST_STAIR = 3;
const SMALLEST_NAMED = 5;
/** On a slab that is deeper, the label moves to the back edge, with its caption if that fits. */
const ROOMY = 70;

/** A title may be this many times as wide as its frame. */
const OVERHANG = 1.3;

const ON_HEATMAP: Ink = { color: '#fff', halo: '#000000b0' };
const OVER_HEATMAP: Ink = { color: '#fff', plate: '#000000a8' };

/** One side of a solid as it appears: its length in pixels, and the way that it runs. */
interface Side {
  length: number;
  way: Pixel;
}

/** A solid's top, or a frame's floor, as it appears round one of its points. */
interface Plate {
  at: Pixel;
  width: Side;
  depth: Side;
}

function plateAt(solid: Solid, point: Point, { project }: Sheet): Plate | undefined {
  const at = project(point);
  const sideAlong = (axis: 'x' | 'z'): Side | undefined => {
    const share = 0.01;
    const near = project({ ...point, [axis]: point[axis] + share * sizeOf(solid)[axis] });
    const step = at && near && Math.hypot(near.x - at.x, near.y - at.y);
    return step ? { length: step / share, way: { x: (near.x - at.x) / step, y: (near.y - at.y) / step } } : undefined;
  };
  const [width, depth] = [sideAlong('x'), sideAlong('z')];
  return at && width && depth && { at, width, depth };
}

function isOutermost({ id }: Solid): boolean {
  return !id.includes('.');
}

/** Whether the layout leaves room in front of a slab or behind it. */
function standsAlone({ address, block, form }: Solid): boolean {
  return form === 'frame' || block === '' || block === 'head' || address.endsWith('/router/weight');
}

function stepped(from: Pixel, { way }: Side, distance: number): Pixel {
  return { x: from.x + way.x * distance, y: from.y + way.y * distance };
}

/** The angle at which a text along a side reads to the right, or upwards. */
function angleOf({ way }: Side): number {
  const angle = Math.atan2(way.y, way.x);
  if (angle > Math.PI / 3) {
    return angle - Math.PI;
  }
  return angle < (-2 * Math.PI) / 3 ? angle + Math.PI : angle;
}

/** Upright rectangles that cover a slanted text, side by side. A single one would keep its neighbours away. */
function stairsOf(tag: Tag, center: Pixel, angle: number): Rect[] {
  const [length, height] = [tag.width - PADDING, tag.height - PADDING];
  const [x, y] = [length * Math.cos(angle), length * Math.sin(angle)];
  const [run, rise] = [Math.max(Math.abs(x), Math.abs(y)), Math.min(Math.abs(x), Math.abs(y))];
  const steps = Math.max(1, Math.ceil(rise / HIGHEST_STAIR));
  // A hair's breadth keeps them from overlapping one another.
  const [along, across] = [run / steps - 0.01, (height * length) / run + rise / steps];
  return Array.from({ length: steps }, (_, step) => {
    const share = (step + 0.5) / steps - 0.5;
    const middle = { x: center.x + share * x, y: center.y + share * y };
    return Math.abs(x) === run ? rectAt(middle, along, across) : rectAt(middle, across, along);
  });
}

class Inscription {
  isWritten = false;
  private readonly lettering: Lettering;
  private readonly caption: string;

  constructor(
    private readonly solid: Solid,
    private readonly sheet: Sheet,
  ) {
    this.lettering = new Lettering(sheet.pen, look.value);
    this.caption = sheet.captions ? solid.caption : '';
  }

  /** The label from the back left corner, and the caption after it. */
  title(headroom: number): void {
    const { solid } = this;
    const plate = plateAt(solid, solid.min, this.sheet);
    if (!plate) {
      return;
    }
    const { text, muted, ground } = look.value;
    const isMajor = solid.block === '' || isOutermost(solid);
    const room = (plate.depth.length * headroom) / sizeOf(solid).z;
    const label = this.lettering.tag(solid.label, '', isMajor);
    const isWide = label.width <= OVERHANG * plate.width.length;
    const isDeep = isMajor ? plate.depth.length >= 2 * LINE : room >= LINE / 2;
    if (!isOutermost(solid) && !(isWide && isDeep)) {
      return;
    }
    // Where the strip is too shallow, the text reaches out behind it and not over what the frame holds.
    const clear = isMajor ? 0.8 * room : room - this.hiddenDepth(plate);
    const line = stepped(plate.at, plate.depth, Math.min(0.45 * room, clear - LINE / 2, 1.2 * LINE));
    const after = (distance: number, tag: Tag) => stepped(line, plate.width, distance + tag.width / 2);
    const isWritten = this.write(label, after(1, label), plate.width, { color: text, halo: ground });
    const caption = this.lettering.tag(this.caption);
    const start = label.width + PADDING / 2;
    if (
      isWritten &&
      this.caption &&
      (isMajor ? room >= 1.5 * LINE : clear >= 0.7 * LINE) &&
      start + caption.width <= plate.width.length
    ) {
      this.write(caption, after(start, caption), plate.width, { color: muted, halo: ground });
    }
  }

  /** How many pixels of the floor behind them the things in a frame hide. */
  private hiddenDepth({ at, depth }: Plate): number {
    const top = this.sheet.project({ ...this.solid.min, y: this.solid.max.y }) ?? at;
    return Math.max(0, (at.x - top.x) * depth.way.x + (at.y - top.y) * depth.way.y);
  }

  /** Across the top if it fits, or else along it, or else beside it if there may be room. */
  onTop(hasRoomBeside: boolean): void {
    const { solid, sheet } = this;
    const plate = plateAt(solid, { ...centerOf(solid), y: sheet.isFrame ? solid.min.y : solid.max.y }, sheet);
    if (!plate) {
      return;
    }
    const { at, width, depth } = plate;
    const { text, ground } = look.value;
    const ink = solid.face ? ON_HEATMAP : { color: text, halo: sheet.isFrame ? ground : undefined };
    const [both, label] = [this.lettering.tag(solid.label, this.caption), this.lettering.tag(solid.label)];
    const fits = (along: Side, across: Side) =>
      label.width - PADDING / 2 <= along.length &&
      across.length >= (solid.block === 'norm' && hasRoomBeside ? 2 * LINE : SMALLEST_NAMED);
    if (solid.face && depth.length >= ROOMY && width.length >= Math.max(label.width, 0.7 * ROOMY)) {
      this.atTheBack(both.width <= width.length ? both : label, plate);
    } else if (!solid.face && both.width <= width.length && both.height <= depth.length) {
      this.write(both, at, width, ink);
    } else if (fits(width, depth)) {
      this.write(label, at, width, ink);
    } else if (fits(depth, width)) {
      this.write(label, at, depth, ink);
    } else if (hasRoomBeside) {
      this.beside(label, plate);
    } else if (!solid.face && depth.length >= SMALLEST_NAMED) {
      const abridged = this.lettering.abridged(solid.label, width.length);
      if (abridged) {
        this.write(abridged, at, width, ink);
      }
    }
  }

  /** As near the back edge as other texts allow. */
  private atTheBack(tag: Tag, { width, depth }: Plate): void {
    const { solid, sheet } = this;
    const edge = sheet.project({ ...centerOf(solid), y: solid.max.y, z: solid.min.z });
    if (edge) {
      const placeAt = (lines: number) => stepped(edge, depth, tag.height / 2 + 3 + lines * LINE);
      [0, 1, 2, 3].some((lines) => this.write(tag, placeAt(lines), width, OVER_HEATMAP));
    }
  }

  /** A norm's gain is too thin to be written on, and a tensor outside the layers has room round it. */
  private beside(label: Tag, { at, width, depth }: Plate): void {
    const { solid } = this;
    const { text, muted, ground } = look.value;
    const ink = { color: isOutermost(solid) ? text : muted, halo: ground };
    if (
      solid.block === 'norm' &&
      solid.address.endsWith('/weight') &&
      depth.length > Math.max(1.5 * LINE, width.length)
    ) {
      this.write(label, stepped(at, depth, -(depth.length + label.width) / 2), depth, ink);
    } else if (solid.label !== 'bias' && (isOutermost(solid) || (standsAlone(solid) && width.length > 1.5 * LINE))) {
      const away = (depth.length + label.height) / 2 + 2;
      [away, -away].some((distance) => this.write(label, stepped(at, depth, distance), width, ink));
    } else if (solid.address.endsWith('/embed/position/weight')) {
      this.write(label, stepped(at, width, (width.length + label.width) / 2), width, ink);
    }
  }

  /** The sign of a sum is drawn, so that it shrinks with its sphere. */
  plus(): void {
    const { pen } = this.sheet;
    const plate = plateAt(this.solid, centerOf(this.solid), this.sheet);
    if (!plate || plate.width.length < SMALLEST_NAMED) {
      return;
    }
    const arm = plate.width.length * 0.3;
    const thickness = Math.max(1, arm / 3);
    pen.fillStyle = look.value.text;
    pen.fillRect(plate.at.x - arm, plate.at.y - thickness / 2, 2 * arm, thickness);
    pen.fillRect(plate.at.x - thickness / 2, plate.at.y - arm, thickness, 2 * arm);
  }

  private write(tag: Tag, center: Pixel, along: Side, ink: Ink): boolean {
    const { pen, claim } = this.sheet;
    // A caption that follows the label keeps its own ink.
    const accent = this.isWritten ? undefined : this.sheet.accent;
    const angle = angleOf(along);
    if (!stairsOf(tag, center, angle).every(claim)) {
      return false;
    }
    pen.save();
    pen.translate(Math.round(center.x), Math.round(center.y));
    pen.rotate(angle);
    this.lettering.write(tag, rectAt({ x: 0, y: 0 }, tag.width, tag.height), accent ?? ink);
    pen.restore();
    this.isWritten = true;
    return true;
  }
}

export function inscribe(solid: Solid, sheet: Sheet, hasRoomBeside = true): boolean {
  const inscription = new Inscription(solid, sheet);
  if (solid.form === 'sphere') {
    inscription.plus();
  } else if (sheet.isFrame && solid.headroom) {
    inscription.title(solid.headroom);
  } else {
    inscription.onTop(hasRoomBeside);
  }
  return inscription.isWritten;
}
