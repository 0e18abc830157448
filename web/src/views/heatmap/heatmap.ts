import { computed, effect, signal, untracked } from '@preact/signals';
import { problemOf } from '../../api/client';
import type { Cell, Problem } from '../../api/types';
import { inspection } from '../../context';
import { token } from '../../runtime/state';
import { clamp } from '../../ui/clamp';
import { galleryOfHeads } from '../attention/layout';
import { sliceOf, usualMatrix } from '../attention/slice';
import { labelsOfSide, placeOf } from '../attention/tokens';
import { Choice } from './color/choice';
import { patchId, sumOfSquares } from './data/patch';
import { type Instead, MatrixSource } from './data/source';
import type { Subject } from './data/subject';
import { countOf } from './data/summary';
import { summaryStore } from './data/whole';
import { BAND_HEIGHT, chartOf, hasChart } from './drawing/chart';
import { Marker } from './drawing/marks';
import { pagesOf } from './drawing/printing';
import { edgesFor, guttersOf, type Rulers } from './drawing/rulers';
import type { Ingredients, Scene } from './drawing/scene';
import type { Trim } from './edges';
import { AXES, type Axis } from './geometry/axis';
import type { Box, Place } from './geometry/box';
import { FITTED, parseCamera, type Stage, type Viewport, viewportOf, visibleBox } from './geometry/camera';
import { type Gallery, galleryOf } from './geometry/gallery';
import { chartLevelsOf, keysAround, keysIn, keysOver, mosaicOf, wantedKeys } from './geometry/levels';
import { type Sides, sidesOf } from './geometry/ticks';
import { Multiples } from './multiples';
import { isShown } from './overlays/settings';
import { cameraParam, marksOutliers, matrixParam, multiplesParam } from './settings';
import { Steering } from './steering';
import { hasOnlyTiles } from './tiles-only';

/** The state of one tensor's heatmap. It knows nothing of the page that shows it. */
export class Heatmap {
  readonly sides: Sides;
  readonly choice: Choice;
  readonly gallery: Gallery | undefined;
  readonly steering: Steering = new Steering(this);
  /** The CSS pixels for the plot and its rulers. */
  readonly room = signal({ width: 0, height: 0 });
  readonly problem = signal<Problem | undefined>(undefined);
  /** The place under the pointer, which pictures side by side point out in each other. */
  readonly pointed = signal<Place | undefined>(undefined);
  private lastScene: Scene | undefined;

  constructor(readonly subject: Subject) {
    const { axes, layout } = subject.tensor;
    this.sides = sidesOf(subject.shape, axes, layout);
    if (subject.tensor.attention?.crosses) {
      this.sides.cols.title = 'key, of the encoder’s sequence';
    }
    this.choice = new Choice(subject, this.figures, this.fail);
    this.gallery = hasOnlyTiles(subject.tensor) ? undefined : galleryOf(subject.shape, layout);
  }

  /** Whether it is one of A, B and Δ side by side. */
  readonly isBesideOthers = computed(() => this.choice.mode.value.showsSides === true && !this.multiples.value);

  /** Whether its own values are a change, which those of A and B beside it are not. */
  readonly showsChange = computed(() => this.choice.shadings.value.near.tone !== undefined);

  /** Names its values where they could be taken for those of another picture. */
  get letter(): 'A' | 'B' | 'Δ' | undefined {
    return this.showsChange.value ? 'Δ' : undefined;
  }

  /** The axis that pictures side by side have in common. Wide matrices share their columns, one above the other. */
  get sharedAxis(): Axis {
    const { rows, cols } = this.subject.tensor.layout;
    return cols >= 2 * rows ? 'cols' : 'rows';
  }

  readonly edges = computed(() => {
    const sequences = AXES.filter((axis) => isShown('tokens') && labelsOfSide(this.subject, axis, 0));
    return edgesFor(this.subject.tensor, this.sides, { sequences, ...this.trim() });
  });

  /** A run's tokens along the sides of the matrix that is shown. */
  readonly sequences = computed(() => {
    const rulers: Rulers['sequences'] = {};
    for (const axis of AXES) {
      const labels = labelsOfSide(this.subject, axis, this.matrix.value);
      rulers[axis] = labels && { labels, lit: placeOf(labels, token.value) };
    }
    return rulers;
  });

  /** The part of attention that its multiples show. */
  readonly slice = computed(() => sliceOf(this.subject));

  private readonly rulerRoom = computed(() => guttersOf(this.subject.tensor, this.edges.value));

  get gutters(): Box {
    return this.rulerRoom.value;
  }

  readonly fail = (error: unknown): void => {
    this.problem.value = problemOf(error);
  };

  private readonly summaries = summaryStore(() => this.subject, this.fail);

  readonly summary = computed(() => this.summaries.values.value.get(this.subject.address));

  readonly figures = computed(() => this.summary.value?.figures);

  readonly outliers = computed(() => {
    const hidesRings = this.choice.mode.value.hidesRings || this.subject.tensor.attention;
    const distribution = hidesRings ? undefined : this.summary.value?.distribution;
    return distribution?.outliers ? new Marker('outlier', distribution.outlierThreshold) : undefined;
  });

  private readonly selection = computed<Cell | undefined>(() => {
    const selection = inspection.selection.value;
    return selection.kind === 'cell' && selection.address === this.subject.address ? selection.cell : undefined;
  });

  readonly matrix = computed(() => {
    const selection = inspection.selection.value;
    const selected = selection.kind === 'region' ? selection.region : this.selection.value;
    const wanted = Number(matrixParam.value ?? selected?.matrix ?? usualMatrix(this.subject));
    return Number.isInteger(wanted) ? clamp(wanted, 0, this.subject.tensor.layout.matrices - 1) : 0;
  });

  /** The selected cell, if it lies in the matrix that is shown. */
  readonly selected = computed<Place | undefined>(() => {
    return this.selection.value?.matrix === this.matrix.value ? this.selection.value : undefined;
  });

  private readonly stored = computed(() => this.sourceOf({}));

  /** The values that are shown: the stored ones, or those that the shading derives from them. */
  readonly source = computed(() => {
    const derived = this.choice.derived.value;
    return derived ? this.sourceOf({ derived }) : this.stored.value;
  });

  /** The tensor's own groups, or those whose scales are shown. */
  readonly grouping = computed(() => this.subject.tensor.grouping ?? this.choice.derived.value?.supposed?.grouping);

  private readonly counted = computed(() => {
    const [within, relativeTo] = [this.choice.counted.value, this.choice.relativeTo.value];
    return within || relativeTo ? this.sourceOf({ within, relativeTo }) : undefined;
  });

  private readonly brushed = computed(() => {
    const within = hasOnlyTiles(this.subject.tensor) ? undefined : inspection.brush.value;
    return within && this.sourceOf({ within });
  });

  private readonly sources = computed(() => {
    return [this.source.value, this.counted.value, this.brushed.value].filter((source) => source !== undefined);
  });

  /** Attention begins with all its heads. */
  private readonly wantsMultiples = computed(() => {
    const isInNoHead = matrixParam.value === undefined && inspection.selection.value.kind === 'node';
    return multiplesParam.value !== undefined || (this.subject.tensor.attention !== undefined && isInNoHead);
  });

  /** Present while they take the picture's place. */
  readonly multiples = computed(() => {
    const gallery = this.wantsMultiples.value ? this.gallery : undefined;
    const slice = gallery && this.slice.value;
    return (
      gallery &&
      new Multiples(slice ? galleryOfHeads(this.subject, slice) : gallery, this.subject, this.choice, this.fail)
    );
  });

  readonly isSharpening = computed(() => {
    return [...this.sources.value, this.multiples.value].some((part) => part?.busy.value);
  });

  readonly busy = computed(() => this.isSharpening.value || this.choice.busy.value || this.summaries.busy.value);

  private readonly plotHeight = computed(() => this.room.value.height - this.gutters.top - this.gutters.bottom);

  /** Absent while there is no room to draw in. */
  readonly stage = computed<Stage | undefined>(() => {
    const { rows, cols } = this.subject.tensor.layout;
    const width = this.room.value.width - this.gutters.left - this.gutters.right;
    const height = hasChart({ rows, cols }) ? Math.min(this.plotHeight.value, BAND_HEIGHT) : this.plotHeight.value;
    const finestLevel = hasOnlyTiles(this.subject.tensor) ? this.subject.tensor.indexLevel : undefined;
    return width > 0 && height > 0 ? { rows, cols, width, height, finestLevel } : undefined;
  });

  readonly view = computed(() => {
    return this.stage.value && viewportOf(parseCamera(cameraParam.value), this.stage.value);
  });

  protected trim(): Partial<Trim> {
    if (this.subject.tensor.recorded) {
      return { norms: false };
    }
    return this.isBesideOthers.value ? { norms: false, bare: this.sharedAxis } : {};
  }

  protected ingredients(): Ingredients {
    const { shadings, wishes, isReady } = this.choice;
    return {
      values: isReady.value ? this.source.value.atHand.value : [],
      shares: this.counted.value?.atHand.value,
      shadings: shadings.value,
      wishes: wishes.value,
      outliers: marksOutliers.value ? this.outliers.value : undefined,
    };
  }

  private compose(view: Viewport): Scene {
    const scene = this.source.value.composer.compose(view, this.ingredients());
    const brushed = this.brushed.value;
    const light = brushed?.composer.light(view, brushed.atHand.value);
    return { ...scene, label: this.choice.derived.value?.label, light };
  }

  readonly scene = computed(() => {
    const view = this.view.value;
    const scene = view && this.compose(view);
    // Stepping through a stack or through ranks, the last picture stays until the next has something to show.
    if (scene?.painted.length !== 0 || this.lastScene?.view !== view) {
      this.lastScene = scene;
    }
    return this.lastScene;
  });

  /** What the colours on screen stand for, once there are any. */
  readonly key = computed(() => {
    const multiples = this.multiples.value;
    if (multiples) {
      return multiples.key.value;
    }
    return this.scene.value?.painted.length ? this.scene.value : undefined;
  });

  /** The shown squares as a share of the stored ones. Only a whole tensor's sum is known, so a stack has none. */
  readonly energy = computed(() => {
    const { layout, indexLevel } = this.subject.tensor;
    const norm = this.figures.value && countOf(this.figures.value, 'l2');
    if (!this.stage.value || !norm || !this.choice.derived.value || layout.matrices > 1) {
      return undefined;
    }
    const keys = keysIn(viewportOf(FITTED, this.stage.value), indexLevel);
    const patches = keys.flatMap((key) => this.source.value.patches.values.value.get(patchId(key)) ?? []);
    return patches.length === keys.length ? sumOfSquares(patches) / norm ** 2 : undefined;
  });

  readonly chart = computed(() => {
    const { layout, indexLevel } = this.subject.tensor;
    const view = this.view.value;
    if (!view || !hasChart(layout)) {
      return undefined;
    }
    const patches = this.source.value.atHand.value;
    const chart = chartOf(mosaicOf(view, chartLevelsOf(view, indexLevel), patches).layers, this.plotHeight.value);
    return chart && { ...chart, isChange: this.showsChange.value };
  });

  readonly pages = computed(() => (this.view.value ? this.source.value.pagesAt(pagesOf(this.view.value)) : []));

  /** Loads what the view needs and follows the selection, until the function that it returns is called. */
  start(): () => void {
    this.summaries.want([this.subject.address]);
    const stops = [
      this.choice.start(),
      effect(() => {
        const multiples = this.multiples.value;
        return untracked(() => multiples?.start());
      }),
      ...[this.source, this.counted, this.brushed].map((each) =>
        effect(() => {
          const source = each.value;
          return () => source?.rest();
        }),
      ),
      effect(() => this.load()),
      this.steering.followFraming(),
      // A failure belongs to what was asked for, and another shading deserves a try of its own.
      effect(() => {
        if (this.choice.id.value) {
          untracked(() => this.retry());
        }
      }),
      this.steering.followSelection(this.selection),
      () => this.summaries.want([]),
    ];
    return () => {
      for (const stop of stops) {
        stop();
      }
    };
  }

  protected sourceOf(instead: Instead): MatrixSource {
    return new MatrixSource(this.subject, this.matrix.value, this.fail, instead);
  }

  private load(): void {
    const view = this.view.value;
    const stage = this.stage.value;
    if (!view || !stage || this.multiples.value) {
      return;
    }
    const { layout, indexLevel } = this.subject.tensor;
    const source = this.source.value;
    const counted = this.counted.value;
    const charted = hasChart(layout) ? keysOver(visibleBox(view), chartLevelsOf(view, indexLevel)) : [];
    const likely = source.isIndexed ? keysAround(view, indexLevel) : [];
    source.patches.want([...wantedKeys(view, stage, indexLevel, source.isIndexed), ...charted], likely);
    source.pages.want(pagesOf(view));
    counted?.patches.want(wantedKeys(view, stage, indexLevel, counted.isIndexed));
    this.brushed.value?.patches.want(keysIn(view, indexLevel));
  }

  retry(): void {
    this.problem.value = undefined;
    for (const part of [this.summaries, this.choice, ...this.sources.value, this.multiples.value]) {
      part?.retry();
    }
  }
}
