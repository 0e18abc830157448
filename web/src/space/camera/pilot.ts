import type { Point } from '../../api/types';
import { boxAround, clamp, cornersOf, lengthOf, middleOf, type Pixel, sizeOf } from '../geometry';
import type { Box, Hit } from '../scene';
import { Lens } from './lens';
import { type Bearing, bearingOf, fitting, focusedOn, orbited, type Pose, panned, type Screen, zoomed } from './pose';
import type { Rig } from './rig';

const USUAL_SIDE = { x: 0.45, y: 0.6, z: 1 };
/** Room for labels, the tools and the gizmo, in pixels. */
const HOME_MARGIN = { x: 64, y: 44 };
/** The distance at which the screen is about three cells high, in cells. */
const NEAREST_IN_CELLS = 7;
/** The limits of the distance elsewhere, in diameters of the scene. */
const NEAREST = 1e-8;
const FARTHEST = 40;

/** What the camera's moves depend on. */
export interface Surroundings {
  rig(): Rig;
  screen(): Screen;
  /** The points that the camera shows at home. */
  extent(): readonly Point[];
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
    const { rig, extent, screen } = this.around;
    const bearing = bearingOf(side);
    this.flyTo(rig().isHome ? fitting(extent(), bearing, screen(), HOME_MARGIN) : { ...this.goal, ...bearing });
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
    const cell = face && Math.min(lengthOf(face.down) / face.rows, lengthOf(face.across) / face.cols);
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

  private measure(): { home: Pose; bounds: Box } {
    const extent = this.around.extent();
    const screen = this.around.screen();
    const bearing = bearingOf(this.around.seenFrom() ?? USUAL_SIDE);
    const key = JSON.stringify([screen, bearing]);
    if (this.measured?.extent !== extent || this.measured.key !== key) {
      this.measured = { extent, key, home: fitting(extent, bearing, screen, HOME_MARGIN), bounds: boxAround(extent) };
    }
    return this.measured;
  }
}
