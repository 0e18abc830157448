import type { Place } from './place';

/** A view's own piece of the URL. Reading it subscribes to it, and Back and Forward change it. */
export interface ViewParam {
  readonly value: string | undefined;
  set(value: string | undefined): void;
}

/** The keys of the URL that are part of the selection, so that selecting anything else drops them. */
const selectionKeys = ['region', 'selected'];

/** Knows which keys of the URL last from node to node. */
export class ParamScopes {
  private readonly lasting = new Set<string>();

  scopeToModel(key: string): void {
    this.lasting.add(key);
  }

  /** The settings that a move within a model takes along. The selection is never one of them. */
  takenAlong(params: Place['params'], sameNode: boolean): Place['params'] {
    return only(params, (key) => !selectionKeys.includes(key) && (sameNode || this.lasting.has(key)));
  }

  /** What is left of a move's settings at another node. A move spells out its selection, so that is kept as well. */
  outlivingNode(params: Place['params']): Place['params'] {
    return only(params, (key) => this.lasting.has(key) || selectionKeys.includes(key));
  }
}

function only(params: Place['params'], isKept: (key: string) => boolean): Place['params'] {
  return Object.fromEntries(Object.entries(params).filter(([key]) => isKept(key)));
}
