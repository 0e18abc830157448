import { computed, effect, type ReadonlySignal, signal } from '@preact/signals';
import type { Cell } from '../../api/types';
import { inspection } from '../../context';
import { cursorOf } from '../../context/cursor';
import { type Block, blockNumber, blockOf } from './data/patch';
import type { MatrixSource } from './data/source';
import { type Chart, sampleAt } from './drawing/chart';
import { locate, type Mark, markAt } from './drawing/marks';
import type { Scene } from './drawing/scene';
import { area, cellBox, intersect, middle, type Place, type Point } from './geometry/box';
import { cellAt } from './geometry/camera';
import type { Heatmap } from './heatmap';
import type { Reader, Value } from './reading';
import { hasOnlyTiles } from './tiles-only';

/** What a point is aimed at: a cell, or whichever cell is behind a mark. */
interface Target {
  source: MatrixSource;
  place: Place;
  mark?: Mark;
  /** The block that is drawn there, if it holds more than one value. */
  block?: Block;
}

type Reading = Target & Value;

/** The least time between two readings, in milliseconds. */
const PAUSE = 40;

function targetAt(source: MatrixSource, scene: Scene, chart: Chart | undefined, point: Point): Target | undefined {
  const { view, marks, layers } = scene;
  const mark = markAt(marks, view, point) ?? (chart && sampleAt(chart, view, point));
  // Between its dots, a chart stands for the band above it.
  const place = mark ? middle(mark.cells) : cellAt(view, chart ? { x: point.x, y: view.rows.pixels / 2 } : point);
  if (!place) {
    return undefined;
  }
  const patch = mark?.patch ?? layers.findLast(({ cells }) => area(intersect(cells, cellBox(place))) > 0)?.patch;
  const block = patch && blockOf(patch, blockNumber(patch, place));
  return { source, place, mark, block: block && area(block.cells) > 1 ? block : undefined };
}

async function cellOf({ source, place, mark }: Target, signal: AbortSignal): Promise<Place> {
  return mark ? locate(mark, (key) => source.loadPatch(key, signal)) : place;
}

/** Reads the value under the pointer. */
export class Hover {
  /** The latest answer. Its coordinates and value belong together, even when the pointer has moved on. */
  readonly reading = signal<Reading | undefined>(undefined);
  readonly target = computed(() => this.point.value && this.aim(this.point.value));
  private readonly stopped = new AbortController();
  private clicking = new AbortController();
  private isReading = false;

  constructor(
    private readonly heatmap: Heatmap,
    private readonly reader: Reader,
    readonly point: ReadonlySignal<Point | undefined>,
  ) {}

  /** Follows the pointer until the function that it returns is called. */
  start(): () => void {
    const stop = effect(() => {
      if (this.target.value && !hasOnlyTiles(this.heatmap.subject.tensor)) {
        void this.readWhileMoving();
      } else {
        this.publish(undefined);
      }
    });
    return () => {
      stop();
      this.stopped.abort();
      this.clicking.abort();
      this.publish(undefined);
    };
  }

  /** The cell that a click means. It gives nothing once a later click has come. */
  async cellAt(point: Point): Promise<Cell | undefined> {
    const target = this.aim(point);
    if (!target || hasOnlyTiles(this.heatmap.subject.tensor)) {
      return undefined;
    }
    this.clicking.abort();
    this.clicking = new AbortController();
    const { signal } = this.clicking;
    try {
      const { row, col } = await cellOf(target, signal);
      return { matrix: target.source.matrix, row, col };
    } catch (error) {
      if (!signal.aborted) {
        this.heatmap.fail(error);
      }
      return undefined;
    }
  }

  private aim(point: Point): Target | undefined {
    const scene = this.heatmap.scene.value;
    return scene && targetAt(this.heatmap.source.value, scene, this.heatmap.chart.value, point);
  }

  /** Keeps one request out at a time, always for the latest target. */
  private async readWhileMoving(): Promise<void> {
    if (this.isReading) {
      return;
    }
    this.isReading = true;
    let read: Target | undefined;
    while (!this.stopped.signal.aborted) {
      const target = this.target.peek();
      if (!target || target === read) {
        break;
      }
      read = target;
      // A failed hover is not worth an alarm: it shows nothing, and the next one tries again.
      const reading = await this.read(target).catch(() => undefined);
      this.publish(this.target.peek() && reading);
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
    }
    this.isReading = false;
  }

  private async read(target: Target): Promise<Reading> {
    const { signal } = this.stopped;
    const last = this.reading.peek();
    if (last && target.mark && target.mark === last.mark) {
      return last;
    }
    return { ...target, ...(await this.reader.value(target.source, await cellOf(target, signal), signal)) };
  }

  private publish(reading: Reading | undefined): void {
    // Among several pictures, one that the pointer is not in must not clear what another has read.
    if (reading || this.reading.peek()) {
      inspection.cursor.value = reading && cursorOf(reading.scalar);
    }
    this.reading.value = reading;
  }
}
