import { batch, effect, type ReadonlySignal, signal, untracked } from '@preact/signals';
import type { Cell } from '../../api/types';
import { inspection } from '../../context';
import { clamp } from '../../ui/clamp';
import { area, type Box, cellBox, middle, type Point } from './geometry/box';
import {
  type Camera,
  cellAt,
  formatCamera,
  frameBox,
  pan,
  parseCamera,
  pointAt,
  reveal,
  type Stage,
  viewportOf,
  visibleBox,
  zoom,
} from './geometry/camera';
import type { Panel } from './geometry/gallery';
import type { Heatmap } from './heatmap';
import { cameraParam, matrixParam, multiplesParam } from './settings';

/** Moves a heatmap's camera, its matrix and its selected cell. */
export class Steering {
  /** The cells that the camera goes to, once there is a stage. */
  private readonly toFrame = signal<Box | undefined>(undefined);

  constructor(private readonly heatmap: Heatmap) {}

  /** Frames what an opened panel showed, until the function that it returns is called. */
  followFraming(): () => void {
    return effect(() => {
      const cells = this.heatmap.stage.value && this.toFrame.value;
      if (cells) {
        this.toFrame.value = undefined;
        untracked(() => this.moveCamera((_, stage) => frameBox(stage, cells)));
      }
    });
  }

  /** Only a change of cell moves the camera: a link keeps the camera that it was saved with. */
  followSelection(selection: ReadonlySignal<Cell | undefined>): () => void {
    let known = selection.peek();
    return effect(() => {
      const cell = selection.value;
      if (cell && cell !== known) {
        untracked(() => this.show(cell));
      }
      known = cell;
    });
  }

  moveCamera(move: (camera: Camera, stage: Stage) => Camera): void {
    if (this.heatmap.stage.value) {
      cameraParam.set(formatCamera(move(parseCamera(cameraParam.value), this.heatmap.stage.value)));
    }
  }

  /** Zooms about the selected cell if it is in view, and otherwise about the middle. */
  zoomBy(factor: number): void {
    this.moveCamera((camera, stage) => {
      const view = viewportOf(camera, stage);
      const selected = this.heatmap.selected.value && pointAt(view, middle(cellBox(this.heatmap.selected.value)));
      const about = selected && cellAt(view, selected) ? selected : { x: stage.width / 2, y: stage.height / 2 };
      return zoom(camera, stage, factor, about);
    });
  }

  /** Moves the view by so many halves of its width and height. */
  panBy({ x, y }: Point): void {
    this.moveCamera((camera, stage) => pan(camera, stage, { x: (-x * stage.width) / 2, y: (-y * stage.height) / 2 }));
  }

  showMatrix(matrix: number): void {
    const last = this.heatmap.subject.tensor.layout.matrices - 1;
    if (last > 0) {
      matrixParam.set(String(clamp(matrix, 0, last)));
    }
  }

  toggleMultiples(): void {
    const isOpen = this.heatmap.multiples.value !== undefined;
    batch(() => {
      multiplesParam.set(isOpen ? undefined : '1');
      if (isOpen && this.heatmap.subject.tensor.attention) {
        this.showMatrix(this.heatmap.matrix.value);
      }
    });
  }

  /** Leaves the small multiples for what one of them shows. */
  openPanel({ matrix, cells }: Panel): void {
    const { rows, cols } = this.heatmap.subject.tensor.layout;
    batch(() => {
      multiplesParam.set(undefined);
      cameraParam.set(undefined);
      this.showMatrix(matrix);
      this.toFrame.value = cells && area(cells) < rows * cols ? cells : undefined;
    });
  }

  /** Moves the selection by so many cells. Without one, it begins in the middle of the view. */
  step(by: Point): void {
    const view = this.heatmap.view.value;
    if (!view) {
      return;
    }
    const from = this.heatmap.selected.value;
    const to = from ? { row: from.row + by.y, col: from.col + by.x } : middle(visibleBox(view));
    const row = clamp(Math.floor(to.row), 0, view.rows.cells - 1);
    const col = clamp(Math.floor(to.col), 0, view.cols.cells - 1);
    inspection.selectCell({ matrix: this.heatmap.matrix.value, row, col }, { passing: true });
  }

  private show(cell: Cell): void {
    batch(() => {
      this.showMatrix(cell.matrix);
      this.moveCamera((camera, stage) => reveal(camera, stage, cell));
    });
  }
}
