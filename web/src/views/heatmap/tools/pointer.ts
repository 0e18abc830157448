import { computed, effect, signal } from '@preact/signals';
import { clamp } from '../../../ui/clamp';
import { along, type EdgePlace, edgePlaceAt } from '../edges';
import { type Box, cellBox, type Place, type Point } from '../geometry/box';
import { pan, positionAt, type Track, type Viewport, zoom } from '../geometry/camera';
import type { Drag, Gestures } from '../gestures';
import { Hover } from '../hover';
import { binAt, type NormBin } from '../overlays/norms';
import { snapToGrid } from './grid';
import { linesBox, partAt, type Span, union, unitAt } from './regions';
import { isUnit } from './settings';
import type { Toolkit } from './toolkit';

/** What the pointer is aimed at in a ruler or a strip. */
export interface EdgeTarget extends EdgePlace {
  lines: Span;
  cells: Box;
  /** The norms within the pointer's reach. */
  bin?: NormBin;
}

function lineAt(track: Track, pixel: number): number {
  return clamp(Math.floor(positionAt(track, pixel)), 0, track.cells - 1);
}

function nearestCell(view: Viewport, { x, y }: Point): Place {
  return { row: lineAt(view.rows, y), col: lineAt(view.cols, x) };
}

/** Gives the pointer's gestures their meaning, by where they happen and by the tool in hand. */
export class Pointer implements Gestures {
  readonly point = signal<Point | undefined>(undefined);
  readonly edge = computed(() => this.point.value && this.edgeTargetAt(this.point.value));
  readonly values: Hover;

  /** What a click would select, where that is more than the cell under the pointer. */
  readonly preview = computed(() => {
    const place = this.values.target.value?.place;
    const cell = place && { row: Math.floor(place.row), col: Math.floor(place.col) };
    return this.edge.value?.cells ?? (cell && isUnit(this.kit.tool.value) ? this.kit.around(cell) : undefined);
  });

  /** Whether a click would take something that is drawn, rather than a place. */
  readonly aimsAtThing = computed(() => (this.edge.value ?? this.values.target.value?.mark) !== undefined);

  constructor(private readonly kit: Toolkit) {
    const inPicture = computed(() => (this.edge.value ? undefined : this.point.value));
    this.values = new Hover(kit.heatmap, kit.reader, inPicture);
  }

  /** Reads what is pointed at, and tells the pictures beside this one, until the function that it returns is called. */
  start(): () => void {
    const { pointed } = this.kit.heatmap;
    const stopReading = this.values.start();
    const stopTelling = effect(() => {
      const place = this.values.target.value?.place;
      if (!place) {
        return undefined;
      }
      pointed.value = place;
      return () => {
        if (pointed.peek() === place) {
          pointed.value = undefined;
        }
      };
    });
    return () => {
      stopReading();
      stopTelling();
    };
  }

  pan(by: Point): void {
    this.kit.heatmap.steering.moveCamera((camera, stage) => pan(camera, stage, by));
  }

  zoom(factor: number, { x, y }: Point): void {
    this.kit.heatmap.steering.moveCamera((camera, stage) => {
      return zoom(camera, stage, factor, { x: clamp(x, 0, stage.width), y: clamp(y, 0, stage.height) });
    });
  }

  hover(point: Point | undefined): void {
    this.point.value = point;
  }

  async click(point: Point): Promise<void> {
    const { kit } = this;
    const edge = this.edgeTargetAt(point);
    if (edge) {
      kit.select(edge.cells);
    } else if (kit.tool.value === 'measure') {
      kit.measure(undefined);
    } else {
      const cell = await this.values.cellAt(point);
      if (cell && kit.tool.value === 'probe') {
        kit.pins.toggle(cell);
      } else if (cell) {
        kit.pick(cell);
      }
    }
  }

  grab(from: Point, withShift: boolean): Drag | undefined {
    const { kit } = this;
    const view = kit.heatmap.view.value;
    const edge = this.edgeTargetAt(from);
    if (!view) {
      return undefined;
    }
    if (edge) {
      return this.drag('select', (now, to) => {
        const position = lineAt(now[edge.axis], along(edge.axis, to));
        // A drag takes the lines that it crosses, wherever a click would have snapped to.
        const reach = (at: number) => this.targetOf({ ...edge, position: at }, false)?.cells ?? edge.cells;
        return union(reach(edge.position), reach(position));
      });
    }
    if (kit.tool.value === 'measure') {
      const first = this.snap(view, from);
      return this.drag('measure', (now, to) => between(first, this.snap(now, to), now));
    }
    if (kit.tool.value === 'box' || withShift) {
      const around = (cell: Place) => kit.around(cell) ?? cellBox(cell);
      const first = around(nearestCell(view, from));
      return this.drag('select', (now, to) => union(first, around(nearestCell(now, to))));
    }
    return undefined;
  }

  /** The wheel may move the camera during a drag, so its start is kept in cells and its end is found anew. */
  private drag(purpose: 'select' | 'measure', reach: (view: Viewport, to: Point) => Box): Drag {
    const { kit } = this;
    return {
      move: (to) => {
        const view = kit.heatmap.view.value;
        kit.draft.value = view && { purpose, cells: reach(view, to) };
      },
      end: (isDone) => {
        const cells = kit.draft.value?.cells;
        kit.draft.value = undefined;
        if (cells && isDone) {
          kit[purpose](cells);
        }
      },
    };
  }

  private snap(view: Viewport, { x, y }: Point): Place {
    const { sides } = this.kit.heatmap;
    return { row: snapToGrid(view.rows, sides.rows, y), col: snapToGrid(view.cols, sides.cols, x) };
  }

  private edgeTargetAt(point: Point): EdgeTarget | undefined {
    const view = this.kit.heatmap.view.value;
    const place = view && edgePlaceAt(this.kit.margins.edges.value, view, point);
    return place && this.targetOf(place, true);
  }

  private targetOf(place: EdgePlace, snaps: boolean): EdgeTarget | undefined {
    const { heatmap, margins } = this.kit;
    const { axis, kind, position } = place;
    const track = heatmap.view.value?.[axis];
    const strip = margins.strips.value.find((each) => each.axis === axis);
    const bin = snaps && kind === 'norms' && track && strip ? binAt(strip.bins, track, position) : undefined;
    const line = bin?.highAt ?? Math.floor(position);
    let lines: Span | undefined = [line, line + 1];
    if (kind === 'units') {
      lines = unitAt(heatmap.sides[axis].bands, line);
    } else if (kind === 'parts') {
      lines = partAt(heatmap.sides[axis].bands, line);
    }
    return lines && { ...place, lines, bin, cells: linesBox(heatmap.subject.tensor.layout, axis, ...lines) };
  }
}

/** The cells between two crossings of the grid. A level or upright stroke measures one row or column. */
function between(a: Place, b: Place, view: Viewport): Box {
  const top = Math.min(a.row, b.row, view.rows.cells - 1);
  const left = Math.min(a.col, b.col, view.cols.cells - 1);
  return { top, left, bottom: Math.max(a.row, b.row, top + 1), right: Math.max(a.col, b.col, left + 1) };
}
