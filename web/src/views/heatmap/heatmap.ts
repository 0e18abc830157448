import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { problemOf } from '../../api/client';
import type { Cell, Distribution, Figures, Problem } from '../../api/types';
import { inspection } from '../../context';
import { type Box, cellBox, clamp, middle, type Place, type Point } from './box';
import {
  type Camera,
  cellAt,
  formatCamera,
  pan,
  parseCamera,
  pointAt,
  reveal,
  type Stage,
  viewportOf,
  visibleBox,
  zoom,
} from './camera';
import { BAND_HEIGHT, chartOf, hasChart } from './chart';
import { chartLevelsOf, keysOver, mosaicOf, wantedKeys } from './levels';
import { Marker } from './marks';
import { pagesOf } from './printing';
import { guttersOf } from './rulers';
import type { Scene } from './scene';
import { cameraParam, marksOutliers, matrixParam, mode } from './settings';
import { MatrixSource, type Subject } from './source';
import { Store } from './store';
import { type Sides, sidesOf } from './ticks';

/** What is known of the tensor as a whole. */
interface Summary {
  distribution: Distribution;
  figures: Figures;
}

/** The state of one tensor's heatmap. It knows nothing of the page that shows it. */
export class Heatmap {
  readonly sides: Sides;
  readonly gutters: Box;
  /** The CSS pixels for the plot and its rulers. */
  readonly room = signal({ width: 0, height: 0 });
  readonly problem = signal<Problem | undefined>(undefined);
  private lastScene: Scene | undefined;

  constructor(readonly subject: Subject) {
    const { axes, layout } = subject.tensor;
    this.sides = sidesOf(subject.shape, axes, layout);
    this.gutters = guttersOf(layout, this.sides);
  }

  readonly fail = (error: unknown): void => {
    this.problem.value = problemOf(error);
  };

  private readonly summaries = new Store<string, Summary>({
    id: (address) => address,
    load: async (address, signal) => {
      const { api } = this.subject;
      const [distribution, figures] = await Promise.all([
        api.distribution(address, signal),
        api.figures(address, signal),
      ]);
      return { distribution, figures };
    },
    failed: this.fail,
    capacity: 1,
    lanes: 1,
  });

  readonly summary = computed(() => this.summaries.values.value.get(this.subject.address));

  private readonly outliers = computed(() => {
    const distribution = this.summary.value?.distribution;
    return distribution?.outliers ? new Marker('outlier', distribution.outlierThreshold) : undefined;
  });

  private readonly selection = computed<Cell | undefined>(() => {
    const selection = inspection.selection.value;
    return selection.kind === 'cell' && selection.address === this.subject.address ? selection.cell : undefined;
  });

  readonly matrix = computed(() => {
    const wanted = Number(matrixParam.value ?? this.selection.value?.matrix);
    return Number.isInteger(wanted) ? clamp(wanted, 0, this.subject.tensor.layout.matrices - 1) : 0;
  });

  /** The selected cell, if it lies in the matrix that is shown. */
  readonly selected = computed<Place | undefined>(() => {
    return this.selection.value?.matrix === this.matrix.value ? this.selection.value : undefined;
  });

  readonly source = computed(() => new MatrixSource(this.subject, this.matrix.value, this.fail));
  readonly busy = computed(() => this.source.value.busy.value || this.summaries.busy.value);

  private readonly plotHeight = computed(() => this.room.value.height - this.gutters.top - this.gutters.bottom);

  /** Absent while there is no room to draw in. */
  readonly stage = computed<Stage | undefined>(() => {
    const { rows, cols } = this.subject.tensor.layout;
    const width = this.room.value.width - this.gutters.left - this.gutters.right;
    const height = hasChart({ rows, cols }) ? Math.min(this.plotHeight.value, BAND_HEIGHT) : this.plotHeight.value;
    return width > 0 && height > 0 ? { rows, cols, width, height } : undefined;
  });

  private readonly view = computed(() => {
    return this.stage.value && viewportOf(parseCamera(cameraParam.value), this.stage.value);
  });

  readonly scene = computed(() => {
    const view = this.view.value;
    const { composer, patches } = this.source.value;
    const outliers = marksOutliers.value ? this.outliers.value : undefined;
    const scene = view && composer.compose(view, [...patches.values.value.values()], mode.value, outliers);
    // Stepping through a stack, the last matrix stays until the next has something to show.
    if (scene?.layers.length !== 0 || this.lastScene?.view !== view) {
      this.lastScene = scene;
    }
    return this.lastScene;
  });

  readonly chart = computed(() => {
    const { layout, indexLevel } = this.subject.tensor;
    const view = this.view.value;
    if (!view || !hasChart(layout)) {
      return undefined;
    }
    const patches = [...this.source.value.patches.values.value.values()];
    return chartOf(mosaicOf(view, chartLevelsOf(view, indexLevel), patches).layers, this.plotHeight.value);
  });

  readonly pages = computed(() => (this.view.value ? this.source.value.pagesAt(pagesOf(this.view.value)) : []));

  /** Loads what the view needs and follows the selection, until the function that it returns is called. */
  start(): () => void {
    this.summaries.want([this.subject.address]);
    let known = this.selection.peek();
    const stops = [
      effect(() => {
        const { patches, pages } = this.source.value;
        return () => {
          patches.want([]);
          pages.want([]);
        };
      }),
      effect(() => {
        const { patches, pages } = this.source.value;
        const view = this.view.value;
        if (view && this.stage.value) {
          const { layout, indexLevel } = this.subject.tensor;
          const charted = hasChart(layout) ? keysOver(visibleBox(view), chartLevelsOf(view, indexLevel)) : [];
          patches.want([...wantedKeys(view, this.stage.value, indexLevel), ...charted]);
          pages.want(pagesOf(view));
        }
      }),
      // Only a change of cell moves the camera: a link keeps the camera that it was saved with.
      effect(() => {
        const cell = this.selection.value;
        if (cell && cell !== known) {
          untracked(() => this.show(cell));
        }
        known = cell;
      }),
      () => this.summaries.want([]),
    ];
    return () => {
      for (const stop of stops) {
        stop();
      }
    };
  }

  retry(): void {
    this.problem.value = undefined;
    this.summaries.retry();
    this.source.value.patches.retry();
    this.source.value.pages.retry();
  }

  moveCamera(move: (camera: Camera, stage: Stage) => Camera): void {
    if (this.stage.value) {
      cameraParam.set(formatCamera(move(parseCamera(cameraParam.value), this.stage.value)));
    }
  }

  /** Zooms about the selected cell if it is in view, and otherwise about the middle. */
  zoomBy(factor: number): void {
    this.moveCamera((camera, stage) => {
      const view = viewportOf(camera, stage);
      const selected = this.selected.value && pointAt(view, middle(cellBox(this.selected.value)));
      const about = selected && cellAt(view, selected) ? selected : { x: stage.width / 2, y: stage.height / 2 };
      return zoom(camera, stage, factor, about);
    });
  }

  /** Moves the view by so many halves of its width and height. */
  panBy({ x, y }: Point): void {
    this.moveCamera((camera, stage) => pan(camera, stage, { x: (-x * stage.width) / 2, y: (-y * stage.height) / 2 }));
  }

  showMatrix(matrix: number): void {
    const last = this.subject.tensor.layout.matrices - 1;
    if (last > 0) {
      matrixParam.set(String(clamp(matrix, 0, last)));
    }
  }

  /** Moves the selection by so many cells. Without one, it begins in the middle of the view. */
  step(by: Point): void {
    const view = this.view.value;
    if (!view) {
      return;
    }
    const from = this.selected.value;
    const to = from ? { row: from.row + by.y, col: from.col + by.x } : middle(visibleBox(view));
    const row = clamp(Math.floor(to.row), 0, view.rows.cells - 1);
    const col = clamp(Math.floor(to.col), 0, view.cols.cells - 1);
    inspection.selectCell({ matrix: this.matrix.value, row, col }, { passing: true });
  }

  private show(cell: Cell): void {
    batch(() => {
      this.showMatrix(cell.matrix);
      this.moveCamera((camera, stage) => reveal(camera, stage, cell));
    });
  }
}
