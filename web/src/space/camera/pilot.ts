import type { Point, Sign } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { boxAround, cornersOf, lengthOf, middleOf, type Pixel, sizeOf } from '../geometry';
import type { Box, Hit } from '../scene';
import { Lens } from './lens';
import { type Bearing, bearingOf, fitting, focusedOn, orbited, type Pose, panned, type Screen, zoomed } from './pose';
import type { Rig } from './rig';

const USUAL_SIDE = { x: 0.45, y: 0.6, z: 1 };
/** Room for the tools and for labels, in pixels. */
const HOME_MARGIN = { x: 48, y: 32 };
/** About the mean width of a sign's letter, in pixels. */
const LETTER = 5.8;
/** The distance at which the screen is about three cells high, in cells. */
const NEAREST_IN_CELLS = 7;
/** The limits of the distance elsewhere, in diameters of the scene. */
const NEAREST = 1e-8;
const FARTHEST = 40;

/** What the camera's moves depend on. */
interface Surroundings {
  rig(): Rig;
  screen(): Screen;
  /** The points that the camera shows at home. */
  extent(): readonly Point[];
  signs(): readonly Sign[];
  seenFrom(): Point | undefined;
  hitAt(pixel: Pixel): Hit | undefined;
}

/** The moves of the camera, as the pointer and the commands ask for them. */
export class Pilot {
  private measured: { extent: readonly Point[]; key: string; home: Pose; bounds: Box } | undefined;

  constructor(private readonly around: Surroundings) {}

  get bounds(): Box {
    return this.measure().bounds;
  }

  /** Where the camera is, or will be when its flight ends. */
  get goal(): Pose {
    return this.around.rig().goal(this.measure().home);
  }

  lensAt(now: number): Lens {
    return this.lensOf(this.around.rig().poseAt(now, this.measure().home));
  }

  lensOf(pose: Pose): Lens {
    return new Lens(pose, this.around.screen(), this.bounds);
  }

  goHome(): void {
    this.flyTo(undefined);
  }

  /** Fills a share of the picture with some points. */
  frame(points: readonly Point[], share = 0.75, bearing: Bearing = this.goal): void {
    const screen = this.around.screen();
    const margin = { x: (screen.width * (1 - share)) / 2, y: (screen.height * (1 - share)) / 2 };
    const pose = fitting(points, bearing, screen, margin);
    this.flyTo(lengthOf(sizeOf(boxAround(points))) > 0 ? pose : { ...pose, distance: this.goal.distance });
  }

  /** Centres a box at the present scale, or from as much farther as it needs. */
  bringIntoView(box: Box): void {
    const fitted = fitting(cornersOf(box), this.goal, this.around.screen(), HOME_MARGIN);
    this.flyTo({ ...fitted, distance: Math.max(fitted.distance, this.goal.distance) });
  }

  /** Looks from a side. At home, the whole scene is fitted to that side. */
  lookFrom(side: Point): void {
    const bearing = bearingOf(side);
    this.flyTo(this.around.rig().isHome ? this.whole(bearing) : { ...this.goal, ...bearing });
  }

  orbit(yaw: number, pitch: number): void {
    this.around.rig().move(orbited(this.goal, yaw, pitch));
  }

  /** Takes hold of what is under a pixel, so that it stays under the pointer in a pan. */
  grip(pixel: Pixel): void {
    const hit = this.around.hitAt(pixel);
    if (hit) {
      this.around.rig().move(focusedOn(this.goal, hit.point, this.around.screen()));
    }
  }

  pan(by: Pixel): void {
    this.around.rig().move(panned(this.goal, by, this.around.screen()));
  }

  /** Multiplies the distance to what is under a pixel, or under the middle of the picture. */
  zoom(factor: number, at?: Pixel): void {
    const pixel = at ?? middleOf(this.lensOf(this.goal).rect);
    const hit = this.around.hitAt(pixel);
    const pose = hit ? focusedOn(this.goal, hit.point, this.around.screen()) : this.goal;
    const diameter = lengthOf(sizeOf(this.bounds)) || 1;
    const face = hit?.solid?.face;
    const drawn = hit?.cell && hit.box && sizeOf(hit.box);
    const cell = face
      ? Math.min(lengthOf(face.down) / face.rows, lengthOf(face.across) / face.cols)
      : drawn && Math.max(drawn.x, drawn.z);
    const nearest = cell ? cell * NEAREST_IN_CELLS : diameter * NEAREST;
    const allowed = clamp(
      factor,
      Math.min(nearest / pose.distance, 1),
      Math.max((diameter * FARTHEST) / pose.distance, 1),
    );
    this.around.rig().move(zoomed(pose, allowed, this.lensOf(pose).pointAt(pixel)));
  }

  private flyTo(pose: Pose | undefined): void {
    const rig = this.around.rig();
    rig.move(pose, rig.poseAt(performance.now(), this.measure().home));
  }

  /** The pose that shows the whole scene, and the texts of its signs, which reach beyond it. */
  private whole(bearing: Bearing): Pose {
    const [extent, screen] = [this.around.extent(), this.around.screen()];
    const bounds = boxAround(extent);
    const margins = { left: HOME_MARGIN.x, right: HOME_MARGIN.x };
    const fitted = (): Pose => {
      const pose = fitting(extent, bearing, screen, { x: (margins.left + margins.right) / 2, y: HOME_MARGIN.y });
      return panned(pose, { x: (margins.left - margins.right) / 2, y: 0 }, screen);
    };
    const lens = new Lens(fitted(), screen, bounds);
    for (const { at, text, align } of this.around.signs()) {
      const x = lens.project(at)?.x ?? screen.width / 2;
      const width = Math.min(text.length * LETTER, screen.width / 5);
      const left = x - width * (align ? { left: 0, right: 1 }[align] : 0.5);
      margins.left = Math.max(margins.left, Math.min(2 * HOME_MARGIN.x - left, HOME_MARGIN.x + width));
      margins.right = Math.max(margins.right, Math.min(left + width + HOME_MARGIN.x + 8 - screen.width, width));
    }
    return fitted();
  }

  private measure(): { home: Pose; bounds: Box } {
    const extent = this.around.extent();
    const screen = this.around.screen();
    const bearing = bearingOf(this.around.seenFrom() ?? USUAL_SIDE);
    const key = JSON.stringify([screen, bearing]);
    if (this.measured?.extent !== extent || this.measured.key !== key) {
      this.measured = { extent, key, home: this.whole(bearing), bounds: boxAround(extent) };
    }
    return this.measured;
  }
}
