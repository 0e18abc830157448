import { type Camera, Matrix4, OrthographicCamera, PerspectiveCamera, Ray, Vector3 } from 'three';
import type { Point } from '../../api/types';
import {
  between,
  cornersOf,
  difference,
  dot,
  edgesOf,
  lengthOf,
  moved,
  nearestIn,
  type Pixel,
  rectAround,
} from '../geometry';
import type { Box, Rect } from '../scene';
import { basisOf, FIELD_OF_VIEW, HALF_HEIGHT, type Pose, type Screen } from './pose';

// The planes follow the distance, so that the depth buffer is as fine at one value as at the whole model.
const NEAR = 1 / 50;
const FARTHEST = 4000;
const MOST_SETBACK = 200;

function vectorOf({ x, y, z }: Point): Vector3 {
  return new Vector3(x, y, z);
}

/** The camera at one pose, with its projection worked out in float64. */
export class Lens {
  readonly camera: Camera;
  readonly rect: Rect;
  /** From the scene to the camera. */
  readonly back: Point;
  private readonly right: Point;
  private readonly up: Point;
  private readonly eye: Point;
  private readonly near: number;
  /** The pixels that a unit covers at a depth of one. */
  private readonly focalLength: number;

  constructor(
    readonly pose: Pose,
    readonly screen: Screen,
    bounds: Box,
  ) {
    const { width, height, orthographic } = screen;
    const { target, distance } = pose;
    ({ right: this.right, up: this.up, back: this.back } = basisOf(pose));
    const reach = 1.5 * Math.max(distance, ...cornersOf(bounds).map((corner) => lengthOf(difference(corner, target))));
    const setback = orthographic ? Math.min(reach, MOST_SETBACK * distance) : distance;
    const far = setback + Math.min(reach, FARTHEST * distance);
    this.rect = { left: 0, top: 0, right: width, bottom: height };
    this.eye = moved(target, this.back, setback);
    this.near = NEAR * distance;
    this.focalLength = height / 2 / HALF_HEIGHT;

    const top = HALF_HEIGHT * distance;
    const side = (top * width) / height;
    this.camera = orthographic
      ? new OrthographicCamera(-side, side, top, -top, this.near, far)
      : new PerspectiveCamera(FIELD_OF_VIEW, width / height, this.near, far);
    this.camera.position.copy(this.eye);
    const turn = new Matrix4().makeBasis(vectorOf(this.right), vectorOf(this.up), vectorOf(this.back));
    this.camera.quaternion.setFromRotationMatrix(turn);
    this.camera.updateMatrixWorld();
  }

  depthOf(point: Point): number {
    return dot(difference(this.eye, point), this.back);
  }

  scaleAt(point: Point): number {
    return this.scaleAtDepth(this.depthOf(point));
  }

  /** The scale of the part of a box that is nearest. */
  scaleOf(box: Box): number {
    return this.scaleAtDepth(lengthOf(difference(nearestIn(box, this.eye), this.eye)));
  }

  project(point: Point): Pixel | undefined {
    return this.depthOf(point) >= this.near ? this.place(point) : undefined;
  }

  /** The part of a line that is in front of the camera. */
  projectLine(from: Point, to: Point): [Pixel, Pixel] | undefined {
    const [start, end] = [this.depthOf(from) - this.near, this.depthOf(to) - this.near];
    if (start < 0 && end < 0) {
      return undefined;
    }
    const cut = start < 0 || end < 0 ? between(from, to, start / (start - end)) : from;
    return [this.place(start < 0 ? cut : from), this.place(end < 0 ? cut : to)];
  }

  /** Pixels whose hull is the part of a box that is in front of the camera. */
  outlineOf(box: Box): Pixel[] {
    const corners = cornersOf(box);
    if (corners.every((corner) => this.depthOf(corner) >= this.near)) {
      return corners.map((corner) => this.place(corner));
    }
    return edgesOf(box).flatMap(([from, to]) => this.projectLine(from, to) ?? []);
  }

  rectOf(box: Box): Rect | undefined {
    const outline = this.outlineOf(box);
    return outline.length > 0 ? rectAround(outline) : undefined;
  }

  /** The point under a pixel at the target's depth. */
  pointAt({ x, y }: Pixel): Point {
    const unit = this.pose.distance / this.focalLength;
    const across = moved(this.pose.target, this.right, (x - this.screen.width / 2) * unit);
    return moved(across, this.up, (this.screen.height / 2 - y) * unit);
  }

  rayAt(pixel: Pixel): Ray {
    const through = this.pointAt(pixel);
    const origin = this.screen.orthographic ? moved(through, this.back, this.depthOf(through)) : this.eye;
    return new Ray(vectorOf(origin), vectorOf(difference(through, origin)).normalize());
  }

  private scaleAtDepth(depth: number): number {
    return this.focalLength / (this.screen.orthographic ? this.pose.distance : Math.max(depth, this.near));
  }

  private place(point: Point): Pixel {
    const offset = difference(point, this.pose.target);
    const scale = this.scaleAt(point);
    return {
      x: this.screen.width / 2 + dot(offset, this.right) * scale,
      y: this.screen.height / 2 - dot(offset, this.up) * scale,
    };
  }
}
