import {
  BoxGeometry,
  type BufferGeometry,
  DoubleSide,
  Group,
  PlaneGeometry,
  ShaderMaterial,
  SphereGeometry,
  Vector2,
  Vector3,
} from 'three';
import type { Link, Point } from '../../api/types';
import { mixed } from '../../views/heatmap/color/colors';
import type { Lens } from '../camera/lens';
import { type Cut, framesOf, isSelectedItself, MOST_CAGES, type Seen } from '../detail/cut';
import { type Axis, between, difference, edgesOf, longerSide, rimOf, sidesOf } from '../geometry';
import { blockTint, look, type Rgb, rgbOf } from '../look';
import type { Scene } from '../scene';
import { Batch } from './batch';
import flatFragment from './flat.fragment.glsl';
import floorVertex from './floor.vertex.glsl';
import lineVertex from './line.vertex.glsl';
import solidFragment from './solid.fragment.glsl';
import solidVertex from './solid.vertex.glsl';

/** The side that faces away from the floor has its colour unchanged, so that it can be read against a legend. */
const LIGHTS = {
  dark: { y: [0.66, 1, 0.82], z: [0.7, 1.14, 1] },
  light: { y: [0.8, 1, 0.9], z: [0.82, 1.05, 1] },
} as const;

/** Widths are in pixels. */
const LINKS = {
  stream: { width: 4, head: 0, strength: 0.7 },
  flow: { width: 1.25, head: 7, strength: 0.6 },
  guide: { width: 1, head: 0, strength: 0.28 },
};

/** How much of the ground's colour a dimmed thing takes. */
const DIMMING = 0.82;

export function fillOf(seen: Seen, scene: Scene): Rgb {
  const { solid, emphasis } = seen;
  const own = scene.colorOf?.(solid);
  const fill = rgbOf(own ?? blockTint(solid.block));
  if (emphasis === 'dimmed') {
    return mixed(fill, rgbOf(look.value.ground), DIMMING);
  }
  return isSelectedItself(seen) && !own ? mixed(fill, rgbOf(look.value.accent), 0.45) : fill;
}

/** The solids, floors and links of a picture, in at most five draw calls. */
export class Solids {
  readonly object = new Group();
  private readonly uniforms = {
    lights: { value: new Vector3() },
    pixelRatio: { value: 1 },
    screen: { value: new Vector2() },
  };
  private readonly boxes = this.solidBatch(new BoxGeometry(), {});
  private readonly balls = this.solidBatch(new SphereGeometry(0.5, 20, 12), { ROUND: 1 });
  private readonly floors = this.flatBatch(floorVertex, { corner: 3, first: 3, second: 3, fill: 4 });
  private readonly lines = this.flatBatch(lineVertex, { start: 3, end: 3, widths: 2, fill: 4 });
  /** The selection's cages show through whatever stands before them. */
  private readonly cages = this.flatBatch(lineVertex, { start: 3, end: 3, widths: 2, fill: 4 });
  private readonly batches = [this.boxes, this.balls, this.floors, this.lines, this.cages];

  constructor() {
    this.object.add(...this.batches.map(({ mesh }) => mesh));
    this.floors.mesh.renderOrder = -2;
    this.lines.mesh.renderOrder = -1;
    this.cages.mesh.renderOrder = 1000;
    this.cages.mesh.material.depthTest = false;
  }

  get instances(): number {
    return this.batches.reduce((sum, { count }) => sum + count, 0);
  }

  get bytes(): number {
    return this.batches.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  update(cut: Cut, lens: Lens, scene: Scene, options: { pixelRatio: number; links: boolean }): void {
    const floor = scene.floor ?? 'y';
    this.uniforms.lights.value.fromArray(LIGHTS[look.value.isDark ? 'dark' : 'light'][floor]);
    this.uniforms.pixelRatio.value = options.pixelRatio;
    this.uniforms.screen.value.set(lens.screen.width, lens.screen.height);
    for (const batch of this.batches) {
      batch.begin(lens.pose.target);
    }
    // The nearest go first, so that the depth test spares the pixels of those behind.
    const bodies = cut.closed.filter(({ solid }) => solid.form !== 'frame');
    for (const seen of bodies.sort((a, b) => lens.depthOf(a.box.max) - lens.depthOf(b.box.max))) {
      this.addBody(seen, scene);
    }
    for (const seen of framesOf(cut)) {
      this.addFrame(seen, floor);
    }
    for (const { link, dimmed } of options.links ? cut.links : []) {
      this.addLink(link, dimmed, lens);
    }
    this.addCages(bodies, lens);
    for (const batch of this.batches) {
      batch.end();
    }
  }

  dispose(): void {
    for (const batch of this.batches) {
      batch.dispose();
    }
  }

  private addBody(seen: Seen, scene: Scene): void {
    const { isDark, accent } = look.value;
    const fill = fillOf(seen, scene);
    const batch = seen.solid.form === 'sphere' ? this.balls : this.boxes;
    batch.point(seen.box.min).point(seen.box.max).color(fill, 1);
    if (isSelectedItself(seen) || seen.emphasis === 'holds-selected') {
      batch.color(rgbOf(accent), seen.emphasis === 'selected' ? 2 : 1.1);
    } else if (seen.emphasis === 'selected') {
      batch.color(rgbOf(accent), 0.6);
    } else {
      const contrast = seen.emphasis === 'dimmed' ? 0.06 : 0.24;
      batch.color(mixed(fill, isDark ? [1, 1, 1] : [0, 0, 0], contrast), 0.6);
    }
  }

  private addFrame(seen: Seen, floor: Axis): void {
    const { solid, emphasis } = seen;
    const { isDark, accent, text } = look.value;
    const isSelected = isSelectedItself(seen);
    const strength = emphasis === 'dimmed' ? 1 - DIMMING : 1;
    const tint = rgbOf(isSelected ? accent : blockTint(solid.block));
    const rim = rimOf(solid, floor);
    const [corner = solid.min, next = corner, , last = corner] = rim;
    const [first, second] = [difference(next, corner), difference(last, corner)];
    this.floors.point(corner).numbers(first.x, first.y, first.z, second.x, second.y, second.z);
    this.floors.color(tint, strength * (isDark || isSelected ? 0.12 : 0.2));
    const outline = isSelected ? tint : mixed(tint, rgbOf(text), isDark ? 0.1 : 0.3);
    const width = isSelected ? 2 : 1;
    for (const [from, to] of sidesOf(rim)) {
      this.lines.point(from).point(to).numbers(width, width);
      this.lines.color(outline, isSelected ? 1 : 0.5 * strength);
    }
  }

  private addLink({ points, form }: Link, dimmed: boolean, lens: Lens): void {
    const { width, head, strength } = LINKS[form];
    const color = mixed(rgbOf(look.value.ground), rgbOf(look.value.text), strength * (dimmed ? 1 - DIMMING : 1));
    const add = (from: Point, to: Point, start: number, end: number) =>
      this.lines.point(from).point(to).numbers(start, end).color(color, 1);
    points.slice(1).forEach((to, place) => {
      const from = points[place] ?? to;
      const ends = head > 0 && place === points.length - 2 && lens.projectLine(from, to);
      const pixels = ends ? Math.hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y) : 0;
      if (pixels <= head) {
        add(from, to, width, width);
        return;
      }
      // Perspective stretches the nearer part of a line.
      const share = head / pixels;
      const stretch = lens.scaleAt(to) / lens.scaleAt(from);
      const neck = between(to, from, share / (share + (1 - share) * stretch));
      add(from, neck, width, width);
      add(neck, to, 0.85 * head, 0);
    });
  }

  /** A solid that fills the picture needs no finding, and its far edges would only cross its values. */
  private addCages(bodies: readonly Seen[], lens: Lens): void {
    const selected = bodies.filter((seen) => isSelectedItself(seen) && seen.solid.form === 'block');
    if (selected.length <= MOST_CAGES) {
      for (const [from, to] of selected
        .filter(({ rect }) => longerSide(rect) < longerSide(lens.rect))
        .flatMap(({ box }) => edgesOf(box))) {
        this.cages.point(from).point(to).numbers(1, 1).color(rgbOf(look.value.accent), 0.55);
      }
    }
  }

  private solidBatch(shape: BufferGeometry, defines: Record<string, number>): Batch {
    const material = new ShaderMaterial({
      uniforms: this.uniforms,
      defines,
      vertexShader: solidVertex,
      fragmentShader: solidFragment,
      // A heatmap or a line that lies on a side wins against it.
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 8,
    });
    return new Batch(shape.translate(0.5, 0.5, 0.5), material, { low: 3, high: 3, fill: 4, edge: 4 });
  }

  private flatBatch(vertexShader: string, attributes: Record<string, number>): Batch {
    const material = new ShaderMaterial({
      uniforms: this.uniforms,
      vertexShader,
      fragmentShader: flatFragment,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
    });
    return new Batch(new PlaneGeometry(), material, attributes);
  }
}
