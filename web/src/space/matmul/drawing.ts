// What is drawn over the products: the lit edge, the picked row and column, and the names of planes and axes.
import type { Extent, Face, Point, Summand } from '../../api/types';
import { formatCount } from '../../ui/format';
import { type Ink, Lettering } from '../drawing/lettering';
import { between, cellsOn, clipLine, grown, lengthOf, moved, type Pixel, rectAt, sidesOf } from '../geometry';
import { look } from '../look';
import type { Frame } from '../scene';
import { type Cube, type Pick, SIDES, type Side, sheetOf } from './cube';
import { idOf, lineName, shapeOf } from './scene';

/** In pixels. A line of cells that is wider has its values show inside its outline. */
const WIDE_LINE = 5;
/** The side that a plane needs for its name, and that a cube needs for its axes. */
const LEAST_NAMED = 44;
const LEAST_MEASURED = 150;
/** Of a longer sequence, only every so many tokens are tried. */
const MOST_NAMED_ROWS = 256;

const ON_HEATMAP: Ink = { color: '#fff', plate: '#000000b0' };

function distance(a: Pixel | undefined, b: Pixel | undefined): number {
  return a && b ? Math.hypot(a.x - b.x, a.y - b.y) : 0;
}

function axisTitle(letter: string, { length, meaning }: Extent): string {
  return `${letter}${meaning && ` (${meaning})`}: ${formatCount(length)}`;
}

export class Drawing {
  private readonly lettering: Lettering;
  private readonly drawn: ReadonlySet<string>;
  private readonly quiet: Ink = { color: look.value.muted, halo: look.value.ground };
  private readonly lit: Ink = { color: look.value.onAccent, plate: look.value.accent };

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly frame: Frame,
  ) {
    this.lettering = new Lettering(pen, look.value);
    this.drawn = new Set(frame.closed.map(({ id }) => id));
  }

  /** The edge that A and B share, along which the sum runs. */
  edge({ corner, size }: Cube, width: number): void {
    this.stroke([[corner, { ...corner, z: corner.z - size.z }]], look.value.text, width);
  }

  /** Row i of A and column j of B, and where they lead in C. */
  cross(cube: Cube, { row, col }: Pick): void {
    const [left, right, result] = [sheetOf(cube, 'left'), sheetOf(cube, 'right'), sheetOf(cube, 'result')];
    const { accent } = look.value;
    const meeting = cellsOn(result, { row: row + 0.5, col: col + 0.5, rows: -row - 0.5, cols: -col - 0.5 });
    const [value, fromLeft, , fromAbove] = meeting;
    if (value && fromLeft && fromAbove) {
      this.pen.setLineDash([3, 3]);
      const leads: [Point, Point][] = [fromLeft, fromAbove].map((start) => [start, value]);
      this.stroke(leads, accent, 1.25);
      this.pen.setLineDash([]);
    }
    if (this.isDrawn(cube, 'left')) {
      this.line(cellsOn(left, { row, col: 0, rows: 1, cols: left.cols }), cube.size.y / left.rows);
    }
    if (this.isDrawn(cube, 'right')) {
      this.line(cellsOn(right, { row: 0, col, rows: right.rows, cols: 1 }), cube.size.x / right.cols);
    }
    this.cell(cellsOn(result, { row, col, rows: 1, cols: 1 }), 4.5);
  }

  /** One row of a solid's face. Where it is too thin to outline, one stroke leaves its neighbours in sight. */
  row(id: string, face: Face, row: number): void {
    if (!this.drawn.has(id)) {
      return;
    }
    const isWide = (lengthOf(face.down) / face.rows) * this.frame.scaleAt(face.origin) >= WIDE_LINE;
    const [start, end] = cellsOn(face, { row: row + 0.5, col: 0, rows: 0, cols: face.cols });
    if (isWide) {
      this.stroke(sidesOf(cellsOn(face, { row, col: 0, rows: 1, cols: face.cols })), look.value.accent, 1.5);
    } else if (start && end) {
      this.stroke([[start, end]], look.value.accent, 2);
    }
  }

  /** Marks the two factors of one term of the sum. */
  term(cube: Cube, { row, col }: Pick, { index }: Summand): void {
    const [onLeft] = cellsOn(sheetOf(cube, 'left'), { row: row + 0.5, col: index + 0.5, rows: 0, cols: 0 });
    const [onRight] = cellsOn(sheetOf(cube, 'right'), { row: index + 0.5, col: col + 0.5, rows: 0, cols: 0 });
    if (onLeft && onRight) {
      const turn = { ...onLeft, y: onRight.y };
      const legs: [Point, Point][] = [onLeft, onRight].map((factor) => [factor, turn]);
      this.stroke(legs, look.value.text, 1);
    }
    this.cell(cellsOn(sheetOf(cube, 'left'), { row, col: index, rows: 1, cols: 1 }), 3);
    this.cell(cellsOn(sheetOf(cube, 'right'), { row: index, col, rows: 1, cols: 1 }), 3);
  }

  /** The picked value beside its cell. */
  value(cube: Cube, { row, col }: Pick, text: string): void {
    const [point] = cellsOn(sheetOf(cube, 'result'), { row: row + 1, col: col + 1, rows: 0, cols: 0 });
    if (point && this.spanOf(cube) >= LEAST_MEASURED) {
      this.write(text, point, { x: 1, y: 1 }, this.lit);
    }
  }

  /** The product's name under it. */
  title(cube: Cube, isPicked: boolean): void {
    const { product, corner, size } = cube;
    // "head 7, kv 1" would crowd out its neighbours' names under a small cube, and "head 7" under a tiny one.
    const span = this.spanOf(cube);
    const brief = span < 1.5 * LEAST_NAMED ? product.label.replace(/,.*/, '') : product.label;
    const label = span < LEAST_NAMED ? brief.replace(/^head |(?<=^e)xpert /, '') : brief;
    const foot = { x: corner.x + size.x / 2, y: corner.y - size.y, z: corner.z };
    const ink = isPicked ? this.lit : { ...this.quiet, color: look.value.text };
    // The place under the first is for when the axis's title has taken that.
    [1.4, 3.4].some((y) => this.write(label, foot, { x: 0, y }, ink));
  }

  planeNames(cube: Cube, withShapes: boolean, selected: string): void {
    for (const side of SIDES.filter((each) => this.isDrawn(cube, each))) {
      const { origin, down, across } = sheetOf(cube, side);
      const middle = moved(moved(origin, down, 0.72), across, side === 'left' ? 0.5 : 0.72);
      const lengths = [down, across].map((edge) =>
        distance(this.frame.project(moved(middle, edge, -0.2)), this.frame.project(moved(middle, edge, 0.2))),
      );
      const room = Math.sqrt(lengths.reduce((area, length) => (area * length) / 0.4, 1));
      if (room >= LEAST_NAMED) {
        const shape = withShapes && room >= 2 * LEAST_NAMED ? `  ${shapeOf(cube.product, side)}` : '';
        const { label, reference } = cube.product[side];
        const ink = reference === selected ? this.lit : ON_HEATMAP;
        // The picked value may have taken the first place.
        [0, 2, -2].some((y) => this.write(label + shape, middle, { x: 0, y }, ink));
      }
    }
  }

  axes(cube: Cube, pick: Pick, names: readonly string[]): void {
    if (this.spanOf(cube) < LEAST_MEASURED) {
      return;
    }
    const { product, corner, size } = cube;
    const { rows, depth, cols } = product;
    const right = { ...sheetOf(cube, 'result').origin, x: corner.x + size.x };
    const beside = (row: number): Point => ({ ...right, y: corner.y - (size.y * (row + 0.5)) / rows.length });
    const strong = { ...this.quiet, color: look.value.text };
    const back = { ...corner, z: corner.z - size.z };
    // The second place is for when the tools cover the first.
    [-0.3, 0.6].some((x) => this.write(`Σ over ${axisTitle('k', depth)}`, back, { x, y: -3 }, strong));
    this.write(
      axisTitle('j', cols),
      { ...beside(rows.length - 0.5), x: corner.x + size.x / 2 },
      { x: 0.8, y: 1.2 },
      this.quiet,
    );
    if (!rows.named) {
      this.write(axisTitle('i', rows), beside(rows.length / 2 - 0.5), { x: 1, y: 0 }, this.quiet);
      return;
    }
    this.write(lineName(rows, pick.row, names), beside(pick.row), { x: 1, y: 0 }, this.lit);
    for (let row = 0; row < rows.length; row += Math.ceil(rows.length / MOST_NAMED_ROWS)) {
      this.write(lineName(rows, row, names), beside(row), { x: 1, y: 0 }, this.quiet);
    }
  }

  /** A plane may be hidden, or out of sight. */
  private isDrawn(cube: Cube, side: Side): boolean {
    return this.drawn.has(idOf(cube, side));
  }

  private spanOf({ corner, size }: Cube): number {
    return this.frame.scaleAt(corner) * Math.max(size.x, size.y, size.z);
  }

  /** Writes a text at a point, or moved from it by so many halves of its own size. */
  write(text: string, at: Point, away: Pixel, ink: Ink): boolean {
    const pixel = this.frame.project(at);
    if (!pixel || !text) {
      return false;
    }
    const tag = this.lettering.tag(text);
    const middle = { x: pixel.x + away.x * (tag.width / 2 + 3), y: pixel.y + away.y * (tag.height / 2 + 2) };
    const rect = rectAt(middle, tag.width, tag.height);
    const isFree = this.frame.claim(rect);
    if (isFree) {
      this.lettering.write(tag, rect, ink);
    }
    return isFree;
  }

  /** The outline of a line of cells. From afar its two sides merge into one stroke. */
  private line(corners: Point[], breadth: number): void {
    const isWide = breadth * this.frame.scaleAt(this.frame.focus) >= WIDE_LINE;
    this.stroke(sidesOf(corners), look.value.accent, isWide ? 1.5 : 2);
  }

  /** One cell's outline, or a dot if that would be too small to see. */
  private cell(corners: Point[], radius: number): void {
    const [first, , opposite] = corners.map((corner) => this.frame.project(corner));
    if (!first || !opposite || distance(first, opposite) > 4 * radius) {
      this.stroke(sidesOf(corners), look.value.accent, 2.5);
      return;
    }
    const { pen } = this;
    pen.beginPath();
    pen.arc((first.x + opposite.x) / 2, (first.y + opposite.y) / 2, radius, 0, 2 * Math.PI);
    pen.fillStyle = look.value.accent;
    pen.strokeStyle = look.value.ground;
    pen.lineWidth = 1.5;
    pen.fill();
    pen.stroke();
  }

  /** Each stroke has a rim in the ground's colour, so that it shows on any heatmap. */
  private stroke(lines: readonly [Point, Point][], color: string, width: number): void {
    const { pen, frame } = this;
    const view = grown({ left: 0, top: 0, right: frame.width, bottom: frame.height }, 8);
    pen.beginPath();
    for (const [from, to] of lines) {
      const [start, end] = [this.lastSeen(to, from), this.lastSeen(from, to)];
      const [first, second] = (start && end && clipLine(start, end, view)) ?? [];
      if (first && second) {
        pen.moveTo(first.x, first.y);
        pen.lineTo(second.x, second.y);
      }
    }
    pen.strokeStyle = look.value.ground;
    pen.lineWidth = width + 1.5;
    pen.stroke();
    pen.strokeStyle = color;
    pen.lineWidth = width;
    pen.stroke();
  }

  /** Where the end of a line is, or the last point of it that is in front of the camera. */
  private lastSeen(from: Point, to: Point): Pixel | undefined {
    const HALVINGS = 30;
    const end = this.frame.project(to);
    if (end || !this.frame.project(from)) {
      return end;
    }
    let [seen, unseen] = [from, to];
    for (let halving = 0; halving < HALVINGS; halving++) {
      const middle = between(seen, unseen, 0.5);
      [seen, unseen] = this.frame.project(middle) ? [middle, unseen] : [seen, middle];
    }
    return this.frame.project(seen);
  }
}
