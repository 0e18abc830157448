import { computed, effect } from '@preact/signals';
import type { Cell } from '../../../api/types';
import { Store } from '../data/store';
import type { Heatmap } from '../heatmap';
import type { Reader, Value } from '../reading';
import { probesParam } from './settings';

/** One more replaces the oldest. */
const MOST_PINS = 12;

export interface Pin {
  cell: Cell;
  value: Value;
}

export function formatCell({ matrix, row, col }: Cell): string {
  return `${matrix},${row},${col}`;
}

/** The values that the Probe tool has pinned to the picture. */
export class Pins {
  constructor(
    private readonly heatmap: Heatmap,
    private readonly reader: Reader,
    private readonly failed: (error: unknown) => void,
  ) {}

  /** The cells of the URL that lie inside the tensor. */
  private readonly cells = computed<Cell[]>(() => {
    const { matrices, rows, cols } = this.heatmap.subject.tensor.layout;
    const texts = [...new Set(probesParam.value?.split(';'))].filter((text) => /^\d+,\d+,\d+$/.test(text));
    const cells = texts.map((text) => {
      const [matrix = 0, row = 0, col = 0] = text.split(',').map(Number);
      return { matrix, row, col };
    });
    return cells.filter(({ matrix, row, col }) => matrix < matrices && row < rows && col < cols).slice(-MOST_PINS);
  });

  private readonly inMatrix = computed(() => this.cells.value.filter((at) => at.matrix === this.heatmap.matrix.value));

  /** Another matrix or another shading has other values. */
  private readonly values = computed(() => {
    const source = this.heatmap.source.value;
    return new Store<Cell, Value>({
      id: formatCell,
      load: (cell, signal) => this.reader.value(source, cell, signal),
      failed: this.failed,
      capacity: MOST_PINS,
      lanes: 1,
    });
  });

  readonly busy = computed(() => this.values.value.busy.value);
  readonly count = computed(() => this.cells.value.length);

  readonly shown = computed<Pin[]>(() =>
    this.inMatrix.value.flatMap((cell) => {
      const value = this.values.value.values.value.get(formatCell(cell));
      return value ? [{ cell, value }] : [];
    }),
  );

  start(): () => void {
    return effect(() => {
      const store = this.values.value;
      store.want(this.inMatrix.value);
      store.retry();
      return () => store.want([]);
    });
  }

  toggle(cell: Cell): void {
    const known = this.cells.value.map(formatCell);
    const others = known.filter((text) => text !== formatCell(cell));
    const next = others.length < known.length ? others : [...others, formatCell(cell)];
    probesParam.set(next.slice(-MOST_PINS).join(';') || undefined);
  }

  clear(): void {
    probesParam.set(undefined);
  }
}
