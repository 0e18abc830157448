// What a move from one place to another is made of, and where it ends.
import type { Cell, Detail, Model } from '../api/types';
import type { Place } from './place';

export interface SelectOptions {
  /** The user is only moving past, as with the arrow keys: nothing is fetched, and Back skips the steps between. */
  passing?: boolean;
}

/** A place as the engine resolved it. It changes in one step, so views never see a selection without its detail. */
export interface Shown {
  place: Place;
  model?: Model;
  detail?: Detail;
  /** The id of the first of a line of models that have succeeded each other. */
  line?: string;
}

export interface Succession {
  signal: AbortSignal;
  /** Back returns to the model before. Otherwise the successor takes its entry in the history. */
  isNewPlace: boolean;
  /** Runs in the same step, so that nothing is drawn between the two. */
  alongside: () => void;
}

/** A move is made by the user in the page, or is the browser's arrival at an entry of its history. */
export interface Move extends SelectOptions {
  arrived?: boolean;
  /** The model is opened again even if it is the one shown. */
  afresh?: boolean;
  /** The place brings all of its settings along, as a bookmark does. */
  whole?: boolean;
  /** The move selects a set of nodes, which is no reason to download its active one. */
  gathering?: boolean;
  /** The node may well not exist, and then the whole model is as good. */
  orTop?: boolean;
}

export interface Landing {
  sameNode: boolean;
  /** The user chose this very node, which may then be downloaded. */
  isChoice: boolean;
}

export function holds(detail: Detail, cell: Cell): boolean {
  const layout = detail.tensor?.layout;
  return layout !== undefined && cell.matrix < layout.matrices && cell.row < layout.rows && cell.col < layout.cols;
}

/** Spells a place by its address. A cell that came with the node's name moves from the detail to the place. */
export function settled({ place, model, detail }: Shown, params: Place['params']): Shown {
  const address = detail?.node.address;
  const cell = detail?.cell ?? place.cell;
  return {
    model,
    detail: detail?.cell ? { ...detail, cell: undefined } : detail,
    place: {
      model: model?.ref ?? '',
      node: address === model?.root.address ? '' : (address ?? ''),
      cell: cell && detail && holds(detail, cell) ? cell : undefined,
      params,
    },
  };
}
