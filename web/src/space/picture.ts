import type { Lens } from './camera/lens';
import type { Cut, Seen } from './detail/cut';
import { Sight } from './detail/sight';
import { Claims } from './drawing/claims';
import { markFaults } from './drawing/faults';
import { Labels } from './drawing/labels';
import { centerOf, type Pixel } from './geometry';
import type { Frame, Hit, Layer, Rect, Scene } from './scene';
import { annotateOverlays, annotateTools, isShown } from './tools';

/** A layer's hit wins against a solid's that is up to so many pixels nearer. */
const LAYER_LEAD = 2;

/** What one drawing of the stage shows, kept for picking. */
export class Picture {
  readonly frame: Frame;
  readonly claims: Claims;
  private readonly sight: Sight;

  constructor(
    readonly scene: Scene,
    readonly lens: Lens,
    readonly cut: Cut,
    private readonly layers: readonly Layer[],
    covered: readonly Rect[],
  ) {
    this.sight = new Sight(cut, lens, scene.floor ?? 'y');
    this.claims = new Claims(lens.rect, covered);
    this.frame = {
      camera: lens.camera,
      width: lens.screen.width,
      height: lens.screen.height,
      focus: lens.pose.target,
      closed: cut.closed.map(({ solid }) => solid),
      opened: cut.opened.map(({ solid }) => solid),
      faces: cut.closed.flatMap(({ solid }) => solid.face ?? []),
      project: (point) => lens.project(point),
      scaleAt: (point) => lens.scaleAt(point),
      rectOf: (box) => lens.rectOf(box),
      boxOf: (selection) => layers.flatMap((layer) => layer.boxOf?.(selection) ?? [])[0],
      rayAt: (x, y) => lens.rayAt({ x, y }),
      claim: (rect) => this.claims.claim(rect),
    };
  }

  get seen(): Seen[] {
    return [...this.cut.opened, ...this.cut.closed];
  }

  /** A pixel on each closed solid that can be picked, for the keys to go from one to the next. */
  stops(): Pixel[] {
    const { width, height } = this.frame;
    return this.frame.closed.flatMap((solid) => {
      const middle = centerOf(solid);
      const places = [middle, { ...middle, y: solid.max.y }, { ...middle, z: solid.max.z }];
      const seen = places
        .flatMap((place) => this.lens.project(place) ?? [])
        .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))
        .filter(({ x, y }) => x >= 0 && y >= 0 && x < width && y < height);
      return seen.find((pixel) => this.hitAt(pixel)?.solid?.id === solid.id) ?? [];
    });
  }

  /** Writes all texts. The earlier have the first choice of places. */
  annotate(pen: CanvasRenderingContext2D): void {
    const { cut, lens, sight, scene, claims, frame } = this;
    const apart = (draw: () => void): void => {
      pen.save();
      draw();
      pen.restore();
    };
    for (const layer of this.layers) {
      apart(() => layer.annotate?.(pen, frame));
    }
    apart(() => annotateTools(pen, frame));
    apart(() => markFaults(pen, cut, lens, claims));
    if (isShown('labels')) {
      const labels = new Labels(pen, { cut, lens, sight, scene, claims, captions: isShown('captions') });
      apart(() => labels.nameSelection());
      apart(() => labels.nameTheRest());
    }
    annotateOverlays(pen, frame);
  }

  /** The surface under a pixel, for the camera to move about. */
  surfaceAt(pixel: Pixel): Hit | undefined {
    return this.bodyAt(pixel) ?? this.sight.floorAt(pixel);
  }

  /** What a pixel stands for: a body, or else a label's solid, a sliver beside it or a floor. */
  hitAt(pixel: Pixel): Hit | undefined {
    const named = this.claims.ownerAt(pixel);
    const labelled = named && this.sight.beside(named, pixel);
    return this.bodyAt(pixel) ?? labelled ?? this.sight.sliverNear(pixel) ?? this.sight.floorAt(pixel);
  }

  private bodyAt(pixel: Pixel): Hit | undefined {
    const ray = this.lens.rayAt(pixel);
    const solid = this.sight.solidAt(pixel);
    const hits = this.layers.flatMap((layer) => layer.pick?.(ray, this.frame) ?? []);
    const [layered] = hits.sort((a, b) => a.distance - b.distance);
    if (!layered || !solid) {
      return layered ?? solid;
    }
    return layered.distance <= solid.distance + LAYER_LEAD / this.lens.scaleAt(solid.point) ? layered : solid;
  }
}
