// Where each value of a tensor lies among its small multiples.
import { type Layout, PatchSide } from '../../../api/types';
import { clamp } from '../../../ui/clamp';
import { blockSize, CELL_LEVELS, type Levels, type PatchKey } from '../data/patch';
import type { Box, Place, Point } from './box';
import { keysOver } from './levels';
import { slicesOf } from './slices';

/** The panels that are shown at a time. */
export const PAGE = 64;
/** The most blocks along a side of a matrix's panel. */
const PANEL_SIDE = 128;
/** An output channel of more values would have less than a pixel for each. */
const MOST_KERNEL_VALUES = 16_384;
/** So few kernels lie in one row, as those of red, green and blue do. */
const FEW_KERNELS = 4;

export interface PanelKey {
  matrix: number;
  key: PatchKey;
}

export interface Panel {
  label: string;
  matrix: number;
  /** The part of the matrix that it shows, if that has been chosen. */
  cells?: Box;
  /** The patches that hold it. */
  keys: PanelKey[];
  /** The first cell of the block at a dot of the panel. There is none in the gaps between kernels. */
  placeAt(dot: Point): Place | undefined;
}

export interface Gallery {
  /** What the panels are, in the plural. */
  noun: string;
  count: number;
  levels: Levels;
  /** A panel's size in dots, and its width over its height on the screen. */
  width: number;
  height: number;
  aspect: number;
  panel(number: number): Panel;
}

function levelOf(length: number): number {
  return Math.max(Math.ceil(Math.log2(length / PANEL_SIDE)), 0);
}

/** The same cells of several neighbouring heads. The first is so numbered among the heads, and among the matrices. */
export function headGallery(first: { head: number; matrix: number }, count: number, cells: Box): Gallery {
  const [rows, cols] = [cells.bottom - cells.top, cells.right - cells.left];
  const levels = { rowLevel: levelOf(rows), colLevel: levelOf(cols) };
  const block = blockSize(levels);
  return {
    noun: 'heads',
    count,
    levels,
    width: Math.ceil(cols / block.cols),
    height: Math.ceil(rows / block.rows),
    aspect: cols / rows,
    panel: (number) => ({
      label: `head ${first.head + number}`,
      matrix: first.matrix + number,
      cells,
      keys: keysOver(cells, levels).map((key) => ({ matrix: first.matrix + number, key })),
      placeAt: ({ x, y }) => ({ row: cells.top + y * block.rows, col: cells.left + x * block.cols }),
    }),
  };
}

function stackOf(shape: readonly number[], layout: Layout): Gallery {
  const levels = { rowLevel: levelOf(layout.rows), colLevel: levelOf(layout.cols) };
  const block = blockSize(levels);
  return {
    noun: 'matrices',
    count: layout.matrices,
    levels,
    width: Math.ceil(layout.cols / block.cols),
    height: Math.ceil(layout.rows / block.rows),
    aspect: clamp(layout.cols / layout.rows, 0.75, 2),
    panel: (matrix) => ({
      label: `[${slicesOf(shape, layout, matrix)
        .map(({ index }) => index)
        .join(', ')}]`,
      matrix,
      keys: [{ matrix, key: { ...levels, y: 0, x: 0 } }],
      placeAt: ({ x, y }) => ({ row: y * block.rows, col: x * block.cols }),
    }),
  };
}

/** A panel is one output channel: its kernels in reading order, a dot apart. */
function kernelsOf(layout: Layout, tall: number, wide: number): Gallery {
  const kernels = layout.cols / (tall * wide);
  const across = kernels <= FEW_KERNELS ? kernels : Math.ceil(Math.sqrt((kernels * (tall + 1)) / (wide + 1)));
  const width = Math.min(across, kernels) * (wide + 1) - 1;
  const height = Math.ceil(kernels / across) * (tall + 1) - 1;

  function columnAt({ x, y }: Point): number | undefined {
    const kernel = Math.floor(y / (tall + 1)) * across + Math.floor(x / (wide + 1));
    const down = y % (tall + 1);
    const along = x % (wide + 1);
    return kernel < kernels && down < tall && along < wide ? (kernel * tall + down) * wide + along : undefined;
  }

  function panel(row: number): Panel {
    const y = Math.floor(row / PatchSide);
    const patches = Math.ceil(layout.cols / PatchSide);
    return {
      label: `[${row}]`,
      matrix: 0,
      keys: Array.from({ length: patches }, (_, x) => ({ matrix: 0, key: { ...CELL_LEVELS, y, x } })),
      placeAt(dot) {
        const col = columnAt(dot);
        return col === undefined ? undefined : { row, col };
      },
    };
  }

  const aspect = clamp(width / height, 0.5, 8);
  return { noun: 'kernels', count: layout.rows, levels: CELL_LEVELS, width, height, aspect, panel };
}

/** The small multiples of a tensor, if it has any. */
export function galleryOf(shape: readonly number[], layout: Layout): Gallery | undefined {
  if (layout.matrices > 1) {
    return stackOf(shape, layout);
  }
  const [tall = 1, wide = 1] = shape.slice(-2);
  const hasKernels = shape.length - layout.colAxis >= 2 && tall * wide > 1;
  return hasKernels && layout.cols <= MOST_KERNEL_VALUES ? kernelsOf(layout, tall, wide) : undefined;
}
