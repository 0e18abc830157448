import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { problemOf } from '../../../api/client';
import type { Cell } from '../../../api/types';
import type { SelectOptions } from '../../../context';
import { inspection } from '../../../context';
import { formatRegion, parseRegion } from '../../../context/region';
import { formatSentence } from '../../../ui/format';
import { hasUnits } from '../edges';
import { AXES } from '../geometry/axis';
import { area, type Box, cellBox, contains, type Place, type Point } from '../geometry/box';
import { closeUp, frameBox, revealBox } from '../geometry/camera';
import type { Heatmap } from '../heatmap';
import { Margins } from '../overlays/margins';
import { Reader } from '../reading';
import { Pins } from './pins';
import { boxOf, regionOf, stepBox, unitAround } from './regions';
import { isUnit, measureParam, type ToolId, tool } from './settings';

const NOTICE_TIME = 5000;

/** What the tools know of one heatmap. */
export class Toolkit {
  readonly margins: Margins;
  readonly reader: Reader;
  readonly pins: Pins;
  /** What became of the last search, or what could not be loaded, for a moment. */
  readonly notice = signal<string | undefined>(undefined);
  readonly isGoToOpen = signal(false);
  /** The box that is being dragged out. */
  readonly draft = signal<{ purpose: 'select' | 'measure'; cells: Box } | undefined>(undefined);
  private noticeTimer: ReturnType<typeof setTimeout> | undefined;
  /** The last cell that was selected or clicked. A change of tool selects its row, column, head or tile. */
  private anchor: Place | undefined;

  constructor(
    readonly heatmap: Heatmap,
    readonly modelId: string,
  ) {
    this.margins = new Margins(heatmap, modelId, this.report);
    this.reader = new Reader(modelId, heatmap.subject);
    this.pins = new Pins(heatmap, this.reader, this.report);
  }

  readonly report = (error: unknown): void => {
    const { cause, cure } = problemOf(error);
    this.say([cause, cure].filter(Boolean).map(formatSentence).join(' '));
  };

  /** The tool in hand. One that this tensor has no use for stands aside. */
  readonly tool = computed(() => (this.offers(tool.value) ? tool.value : 'value'));

  private readonly selectedRegion = computed(() => {
    const selection = inspection.selection.value;
    const isHere = selection.kind === 'region' && selection.address === this.heatmap.subject.address;
    return isHere ? selection.region : undefined;
  });

  /** The selected region, if it lies in the matrix that is shown. */
  readonly region = computed(() => {
    const region = this.selectedRegion.value;
    return region?.matrix === this.heatmap.matrix.value ? boxOf(region) : undefined;
  });

  readonly measured = computed(() => {
    const region = parseRegion(measureParam.value, this.heatmap.subject.tensor.layout);
    return this.draft.value?.purpose === 'measure' ? this.draft.value.cells : region && boxOf(region);
  });

  /** Loads what is shown and follows the selection, until the function that it returns is called. */
  start(): () => void {
    let known = this.selectedRegion.peek();
    const stops = [
      this.margins.start(),
      this.pins.start(),
      // Only a change of region moves the camera: a link keeps the camera that it was saved with.
      effect(() => {
        const region = this.selectedRegion.value;
        if (region && formatRegion(region) !== (known && formatRegion(known))) {
          untracked(() => {
            this.heatmap.steering.showMatrix(region.matrix);
            this.heatmap.steering.moveCamera((camera, stage) => revealBox(camera, stage, boxOf(region)));
          });
        }
        known = region;
      }),
      () => clearTimeout(this.noticeTimer),
    ];
    return () => {
      for (const stop of stops) {
        stop();
      }
    };
  }

  say(text: string): void {
    this.notice.value = text;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => {
      this.notice.value = undefined;
    }, NOTICE_TIME);
  }

  offers(id: ToolId): boolean {
    const { sides, subject } = this.heatmap;
    const { rows, cols } = subject.tensor.layout;
    if (id === 'head') {
      return AXES.some((axis) => hasUnits(sides[axis]));
    }
    if (id === 'row' || id === 'column') {
      return rows > 1 && cols > 1;
    }
    return id === 'value' || id === 'probe' || rows * cols > 1;
  }

  /** Takes up a tool. One that selects turns the present selection into its own kind. */
  choose(id: ToolId): void {
    tool.value = id;
    const region = this.region.value;
    const corner = region && { row: region.top, col: region.left };
    const inRegion = region && this.anchor && contains(region, cellBox(this.anchor)) ? this.anchor : corner;
    const cell = this.heatmap.selected.value ?? inRegion;
    if (cell && isUnit(id)) {
      this.pick(cell);
    }
  }

  /** The cells that the tool in hand selects by a click on one of them. */
  around(cell: Place): Box | undefined {
    const id = this.tool.value;
    return isUnit(id) ? unitAround(id, cell, this.heatmap.subject.tensor.layout, this.heatmap.sides) : cellBox(cell);
  }

  pick(cell: Place): void {
    const cells = this.around(cell);
    this.anchor = cell;
    if (cells) {
      this.select(cells);
    }
  }

  select(cells: Box, options: SelectOptions = {}): void {
    const matrix = this.heatmap.matrix.value;
    if (area(cells) === 1) {
      inspection.selectCell({ matrix, row: cells.top, col: cells.left }, options);
    } else {
      inspection.selectRegion(regionOf(matrix, cells), options);
    }
  }

  measure(cells: Box | undefined): void {
    measureParam.set(cells && formatRegion(regionOf(0, cells)));
  }

  /** Moves the selection: a region by its own size, and a cell by one. */
  step(by: Point): void {
    const region = this.region.value;
    if (region) {
      this.select(stepBox(region, by, this.heatmap.subject.tensor.layout), { passing: true });
    } else {
      this.heatmap.steering.step(by);
    }
  }

  /** Selects a cell of any matrix, and zooms until its value is printed. */
  goToCell(cell: Cell): void {
    batch(() => {
      inspection.selectCell(cell);
      this.heatmap.steering.showMatrix(cell.matrix);
      this.heatmap.steering.moveCamera((_, stage) => closeUp(stage, cell));
    });
  }

  goToBox(cells: Box): void {
    batch(() => {
      this.select(cells);
      this.frame(cells);
    });
  }

  frame(cells: Box): void {
    this.heatmap.steering.moveCamera((_, stage) => frameBox(stage, cells));
  }
}

/** The toolkit of the heatmap on screen. */
export const activeToolkit = signal<Toolkit | undefined>(undefined);
