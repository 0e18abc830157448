// The rails, the ribbons and the lines that tie beads to them.
import { signal } from '@preact/signals';
import { DoubleSide, Group, PlaneGeometry, ShaderMaterial, Vector2 } from 'three';
import type { Point } from '../../api/types';
import { INSTANCE_BUDGET } from '../../space/detail/cut';
import { Batch } from '../../space/drawing/batch';
import flatFragment from '../../space/drawing/flat.fragment.glsl';
import floorVertex from '../../space/drawing/floor.vertex.glsl';
import lineVertex from '../../space/drawing/line.vertex.glsl';
import { between, difference, sidesOf } from '../../space/geometry';
import { look, rgbOf } from '../../space/look';
import type { Frame, Layer } from '../../space/scene';
import { emphasisOf, isShown } from '../../space/tools';
import { sharesOf } from './beads';
import { beadColor, railColor, strandColor } from './colors';
import { drawEndView } from './endView';
import { type Layout, type Placed, placesOfSameParents } from './layout';
import { type Pulling, writeNames } from './names';
import { HEIGHT, LENGTH } from './section';
import { STRIP_HEIGHT, type Strip } from './strips';

/** With more beads than this, spokes to the rails would be a fog. */
const MOST_SPOKED = 160;
const DASHES = 12;

const at = (point: Point, x: number): Point => ({ ...point, x });
const onWall = (x: number, y: number): Point => ({ x, y, z: 0 });

function isVisible({ bead }: Placed): boolean {
  return emphasisOf({ address: bead.address, members: '' }) !== 'hidden';
}

export class WiresLayer implements Layer {
  readonly object = new Group();
  readonly shown = signal<{ layout: Layout; strips: readonly Strip[] } | undefined>(undefined);
  readonly pulling = signal<Pulling | undefined>(undefined);

  private readonly screen = { value: new Vector2() };
  private readonly sheets = this.batch(floorVertex, { corner: 3, first: 3, second: 3, fill: 4 });
  private readonly lines = this.batch(lineVertex, { start: 3, end: 3, widths: 2, fill: 4 });

  constructor() {
    this.sheets.mesh.renderOrder = -2;
    this.object.add(this.sheets.mesh, this.lines.mesh);
  }

  attach(): void {}

  bytes(): number {
    return this.sheets.bytes + this.lines.bytes;
  }

  dispose(): void {
    this.sheets.dispose();
    this.lines.dispose();
  }

  update(frame: Frame): void {
    this.screen.value.set(frame.width, frame.height);
    this.sheets.begin(frame.focus);
    this.lines.begin(frame.focus);
    if (this.shown.value) {
      const { layout, strips } = this.shown.value;
      this.drawWalls(layout, strips);
      this.drawRails(layout);
      this.drawTies(layout);
      if (isShown('links')) {
        this.drawRibbons(layout);
      }
    }
    this.sheets.end();
    this.lines.end();
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    if (this.shown.value) {
      drawEndView(pen, frame, this.shown.value.layout);
      writeNames(pen, frame, this.shown.value, this.pulling.value);
    }
  }

  private drawWalls({ rails, columns }: Layout, strips: readonly Strip[]): void {
    const { text } = look.value;
    const corners = rails.length === 1 ? [onWall(0, 0), onWall(0, HEIGHT)] : rails;
    const sides = sidesOf(corners).slice(0, corners.length === 2 ? 1 : undefined);
    for (const [from, to] of sides) {
      this.sheet(from, to, 0, LENGTH, 0.03);
      for (const { left, right } of columns.filter(({ isOpen }) => isOpen)) {
        this.sheet(from, to, left, right, 0.05);
      }
      for (const x of [0, LENGTH]) {
        this.line(at(from, x), at(to, x), text, 0.3);
      }
      for (const column of columns.filter(({ layer }) => layer !== undefined && layer % 5 === 0)) {
        const x = (column.left + column.right) / 2;
        this.line(at(from, x), at(to, x), text, column.isOpen ? 0 : 0.09);
      }
    }
    for (const share of rails.length > 2 ? [] : [0.25, 0.5, 0.75]) {
      this.across(share * HEIGHT, share === 0.5 ? 0.16 : 0.07);
    }
    for (const { floor } of strips) {
      this.across(floor, 0.3);
      this.across(floor + STRIP_HEIGHT, 0.09);
    }
  }

  private drawRails({ rails }: Layout): void {
    rails.forEach((rail, parent) => {
      this.line(at(rail, 0), at(rail, LENGTH), railColor(parent), 1, 3);
    });
  }

  /** A whisker runs from a bead to the nearest mixture, and among many rails a spoke to each, as strong as its share. */
  private drawTies({ rails, columns, placed }: Layout): void {
    const hasSpokes = rails.length > 2 && placed.filter(({ isMajor }) => isMajor).length <= MOST_SPOKED;
    for (const each of placed.filter(isVisible)) {
      if (each.spot) {
        this.line(each.spot.foot, each.spot.at, beadColor(each), 0.7, 1.5);
      }
      if (each.spot && each.isMajor && hasSpokes) {
        this.drawSpokes(each.spot.at, rails, sharesOf(each.bead, rails.length) ?? []);
      }
    }
    for (const x of columns.flatMap(placesOfSameParents)) {
      for (const [from, to] of sidesOf(rails).slice(0, rails.length === 2 ? 1 : undefined)) {
        this.dashed(at(from, x), at(to, x));
      }
    }
  }

  private drawSpokes(bead: Point, rails: readonly Point[], shares: readonly number[]): void {
    rails.forEach((rail, parent) => {
      const share = Math.min(shares[parent] ?? 0, 1);
      if (share > 0.01) {
        this.line(bead, at(rail, bead.x), railColor(parent), 0.05 + 0.4 * share, 0.5 + 2 * share);
      }
    });
  }

  private drawRibbons({ strands, placed }: Layout): void {
    for (const strand of strands) {
      const color = strandColor(strand);
      const spots = placed.filter((each) => each.strand === strand).map((each) => isVisible(each) && each.spot);
      spots.forEach((spot, order) => {
        const next = spots[order + 1];
        if (spot && next) {
          this.line(spot.foot, next.foot, color, 0.35);
          this.line(spot.at, next.at, color, 1, 2.5);
        }
      });
    }
  }

  private across(y: number, opacity: number): void {
    this.line(onWall(0, y), onWall(LENGTH, y), look.value.text, opacity);
  }

  private dashed(from: Point, to: Point): void {
    for (let dash = 0; dash < DASHES; dash++) {
      this.line(
        between(from, to, (dash + 0.25) / DASHES),
        between(from, to, (dash + 0.75) / DASHES),
        look.value.text,
        0.3,
      );
    }
  }

  private line(from: Point, to: Point, color: string, opacity: number, width = 1): void {
    if (this.lines.count < INSTANCE_BUDGET) {
      this.lines.point(from).point(to).numbers(width, width).color(rgbOf(color), opacity);
    }
  }

  private sheet(from: Point, to: Point, left: number, right: number, opacity: number): void {
    const { y, z } = difference(to, from);
    this.sheets.point(at(from, left)).numbers(right - left, 0, 0, 0, y, z);
    this.sheets.color(rgbOf(look.value.text), opacity);
  }

  private batch(vertexShader: string, attributes: Record<string, number>): Batch {
    const material = new ShaderMaterial({
      uniforms: { screen: this.screen },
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
