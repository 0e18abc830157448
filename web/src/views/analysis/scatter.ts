// The picture of points in a plane: where they lie on the screen, and which is under the pointer.
import { formatValue } from '../../ui/format';
import type { Size } from '../../ui/size';
import { type Ramp, sampleRamp } from '../heatmap/color/colors';
import { roundValues } from '../heatmap/geometry/ticks';
import { themed } from './canvas';

const gutter = { left: 64, top: 12, right: 12, bottom: 44 };
const reach = 12;
const colourSteps = 64;

/** What part of the plane is shown. */
export interface Extent {
  left: number;
  right: number;
  low: number;
  high: number;
}

function padded(least: number, most: number): [number, number] {
  const room = (most - least) * 0.05 || Math.abs(most) || 1;
  return [least - room, most + room];
}

/** Points hold x and y in turn. */
export function extentOf(points: Float32Array): Extent {
  const along = (axis: number): [number, number] => {
    const values = points.filter((value, place) => place % 2 === axis && Number.isFinite(value));
    const least = values.reduce((a, b) => Math.min(a, b), 0);
    const most = values.reduce((a, b) => Math.max(a, b), 0);
    return padded(least, most);
  };
  const [left, right] = along(0);
  const [low, high] = along(1);
  return { left, right, low, high };
}

export class Scatter {
  readonly count: number;
  private readonly width: number;
  private readonly height: number;

  constructor(
    private readonly points: Float32Array,
    private readonly extent: Extent,
    size: Size,
  ) {
    this.count = points.length / 2;
    this.width = Math.max(1, size.width - gutter.left - gutter.right);
    this.height = Math.max(1, size.height - gutter.top - gutter.bottom);
  }

  coordinates(row: number): [number, number] {
    return [this.points[2 * row] ?? 0, this.points[2 * row + 1] ?? 0];
  }

  /** Where a row is drawn, if that is inside the frame. */
  place(row: number): { x: number; y: number } | undefined {
    const x = this.screenX(this.points[2 * row] ?? Number.NaN);
    const y = this.screenY(this.points[2 * row + 1] ?? Number.NaN);
    const inside =
      x >= gutter.left && x <= gutter.left + this.width && y >= gutter.top && y <= gutter.top + this.height;
    return inside ? { x, y } : undefined;
  }

  rowNear(x: number, y: number): number | undefined {
    let nearest: number | undefined;
    let least = reach ** 2;
    for (let row = 0; row < this.count; row++) {
      const at = this.place(row);
      const distance = at ? (at.x - x) ** 2 + (at.y - y) ** 2 : least;
      if (distance < least) {
        nearest = row;
        least = distance;
      }
    }
    return nearest;
  }

  /** Rows worth a label: one from each of the emptiest boxes of a coarse grid, none of which touch. */
  landmarks(most: number): number[] {
    const boxes = new Map<number, { row: number; count: number }>();
    const stride = 1000;
    for (let row = 0; row < this.count; row++) {
      const at = this.place(row);
      if (at) {
        const key = Math.floor(at.y / 16) * stride + Math.floor(at.x / 70);
        const box = boxes.get(key) ?? { row, count: 0 };
        box.count++;
        boxes.set(key, box);
      }
    }
    const taken = new Set<number>();
    const rows: number[] = [];
    for (const [key, { row }] of [...boxes].sort(([, a], [, b]) => a.count - b.count)) {
      const touches = [-stride, 0, stride].some((down) => [-1, 0, 1].some((across) => taken.has(key + down + across)));
      if (!touches && rows.length < most) {
        taken.add(key);
        rows.push(row);
      }
    }
    return rows;
  }

  /** The extent after zooming in by a factor about a pixel. */
  zoomed(factor: number, x: number, y: number): Extent {
    const { left, right, low, high } = this.extent;
    const aboutX = left + ((x - gutter.left) / this.width) * (right - left);
    const aboutY = high - ((y - gutter.top) / this.height) * (high - low);
    // Past float32's precision there is nothing more to tell apart.
    if (factor > 1 && right - left < 1e-6 * Math.max(Math.abs(left), Math.abs(right))) {
      return this.extent;
    }
    return {
      left: aboutX + (left - aboutX) / factor,
      right: aboutX + (right - aboutX) / factor,
      low: aboutY + (low - aboutY) / factor,
      high: aboutY + (high - aboutY) / factor,
    };
  }

  dragged(across: number, down: number): Extent {
    const { left, right, low, high } = this.extent;
    const x = (across / this.width) * (right - left);
    const y = (down / this.height) * (high - low);
    return { left: left - x, right: right - x, low: low + y, high: high + y };
  }

  paint(context: CanvasRenderingContext2D, ramp: Ramp, titles: [string, string]): void {
    this.paintAxes(context, titles);
    const radius = this.count > 10_000 ? 1 : this.count > 1000 ? 1.75 : 2.75;
    const colours = Array.from({ length: colourSteps }, (_, step) => {
      return `rgb(${sampleRamp(ramp, step / (colourSteps - 1)).join(' ')})`;
    });
    context.globalAlpha = this.count > 1000 ? 0.7 : 1;
    // Rows are drawn in interleaved order, or the last would cover all the others.
    const passes = 61;
    for (let pass = 0; pass < passes; pass++) {
      for (let row = pass; row < this.count; row += passes) {
        const at = this.place(row);
        if (at) {
          context.fillStyle = colours[Math.round((row / Math.max(1, this.count - 1)) * (colourSteps - 1))] ?? '';
          context.fillRect(at.x - radius, at.y - radius, 2 * radius, 2 * radius);
        }
      }
    }
  }

  private paintAxes(context: CanvasRenderingContext2D, [across, down]: [string, string]): void {
    const { left, right, low, high } = this.extent;
    const bottom = gutter.top + this.height;
    const [line, text] = [themed('--border'), themed('--text-muted')];
    context.textBaseline = 'middle';
    context.textAlign = 'center';
    for (const value of roundValues(left, right, Math.max(2, this.width / 90))) {
      context.fillStyle = line;
      context.fillRect(Math.round(this.screenX(value)), gutter.top, 1, this.height);
      context.fillStyle = text;
      context.fillText(formatValue(value, 6), this.screenX(value), bottom + 12);
    }
    context.fillText(across, gutter.left + this.width / 2, bottom + 32);
    context.textAlign = 'right';
    for (const value of roundValues(low, high, Math.max(2, this.height / 70))) {
      context.fillStyle = line;
      context.fillRect(gutter.left, Math.round(this.screenY(value)), this.width, 1);
      context.fillStyle = text;
      context.fillText(formatValue(value, 6), gutter.left - 6, this.screenY(value));
    }
    context.save();
    context.translate(14, gutter.top + this.height / 2);
    context.rotate(-Math.PI / 2);
    context.textAlign = 'center';
    context.fillText(down, 0, 0);
    context.restore();
  }

  private screenX(value: number): number {
    return gutter.left + ((value - this.extent.left) / (this.extent.right - this.extent.left)) * this.width;
  }

  private screenY(value: number): number {
    return gutter.top + ((this.extent.high - value) / (this.extent.high - this.extent.low)) * this.height;
  }
}
