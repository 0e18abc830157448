import { type Ray, Sphere, Vector3 } from 'three';
import type { Lens } from '../camera/lens';
import {
  type Axis,
  centerOf,
  common,
  covers,
  entryInto,
  floorOf,
  grown,
  middleOf,
  moved,
  type Pixel,
  sizeOf,
} from '../geometry';
import type { Hit } from '../scene';
import { type Cut, framesOf, type Seen } from './cut';

/** In pixels. */
const BIN = 32;
/** A solid thinner than twice this is also picked from so many pixels away. */
const REACH = 3;

interface Sighting {
  seen: Seen;
  distance: number;
}

function distanceTo({ solid, box }: Seen, ray: Ray): number | undefined {
  if (solid.form !== 'sphere') {
    return entryInto(box, ray.origin, ray.direction);
  }
  const { x, y, z } = sizeOf(box);
  const ball = new Sphere(new Vector3().copy(centerOf(box)), Math.max(x, y, z) / 2);
  return ray.intersectSphere(ball, new Vector3())?.distanceTo(ray.origin);
}

/** Which solid is seen at each pixel of one picture. Picking and the placing of labels both ask it. */
export class Sight {
  private readonly bins: Seen[][] = [];
  private readonly columns: number;

  constructor(
    private readonly cut: Cut,
    private readonly lens: Lens,
    private readonly floor: Axis,
  ) {
    this.columns = Math.floor(lens.screen.width / BIN) + 1;
    for (const seen of cut.closed) {
      if (seen.solid.form !== 'frame') {
        this.file(seen);
      }
    }
  }

  /** The nearest closed solid under a pixel. */
  at(pixel: Pixel): Sighting | undefined {
    let ray: Ray | undefined;
    let nearest: Sighting | undefined;
    for (const seen of this.near(pixel)) {
      if (covers(grown(seen.rect, 1), pixel)) {
        ray ??= this.lens.rayAt(pixel);
        const distance = distanceTo(seen, ray);
        if (distance !== undefined && distance < (nearest?.distance ?? Infinity)) {
          nearest = { seen, distance };
        }
      }
    }
    return nearest;
  }

  solidAt(pixel: Pixel): Hit | undefined {
    return this.hitOf(this.at(pixel), pixel);
  }

  /** A solid beside the pixel that is too thin to point at. */
  sliverNear(pixel: Pixel): Hit | undefined {
    const slivers = this.near(pixel).filter(({ rect }) => {
      const thickness = Math.min(rect.right - rect.left, rect.bottom - rect.top);
      return thickness < 2 * REACH && covers(grown(rect, REACH), pixel);
    });
    const away = ({ rect }: Seen) => Math.hypot(middleOf(rect).x - pixel.x, middleOf(rect).y - pixel.y);
    const [seen] = slivers.sort((a, b) => away(a) - away(b));
    return seen && this.beside(seen, pixel);
  }

  /** The innermost of the nearest floors under a pixel. */
  floorAt(pixel: Pixel): Hit | undefined {
    const { origin, direction } = this.lens.rayAt(pixel);
    let best: Sighting | undefined;
    for (const seen of framesOf(this.cut).sort((a, b) => a.depth - b.depth)) {
      const distance = entryInto(floorOf(seen.solid, this.floor), origin, direction);
      if (distance !== undefined && distance <= (best?.distance ?? Infinity) * (1 + 1e-9)) {
        best = { seen, distance };
      }
    }
    return this.hitOf(best, pixel);
  }

  /** A hit on a solid that the pixel only stands for, as a label does. */
  beside(seen: Seen, pixel: Pixel): Hit | undefined {
    const distance = Math.max(this.lens.depthOf(centerOf(seen.solid)), this.lens.pose.distance / 10);
    return this.hitOf({ seen, distance }, pixel);
  }

  private hitOf(sighting: Sighting | undefined, pixel: Pixel): Hit | undefined {
    if (!sighting) {
      return undefined;
    }
    const { seen, distance } = sighting;
    const { origin, direction } = this.lens.rayAt(pixel);
    return { point: moved(origin, direction, distance), distance, address: seen.solid.address, solid: seen.solid };
  }

  private near(pixel: Pixel): Seen[] {
    const bin = Math.floor(pixel.y / BIN) * this.columns + Math.floor(pixel.x / BIN);
    return (covers(this.lens.rect, pixel) && this.bins[bin]) || [];
  }

  private file(seen: Seen): void {
    const { left, top, right, bottom } = common(grown(seen.rect, REACH), this.lens.rect);
    for (let row = Math.floor(top / BIN); row <= bottom / BIN; row++) {
      for (let column = Math.floor(left / BIN); column <= right / BIN; column++) {
        const bin = row * this.columns + column;
        this.bins[bin] ??= [];
        this.bins[bin].push(seen);
      }
    }
  }
}
