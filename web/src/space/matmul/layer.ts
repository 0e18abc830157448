import { Group } from 'three';
import type { Summand } from '../../api/types';
import type { Frame, Host, Layer } from '../scene';
import { isShown } from '../tools';
import type { Cube, Pick } from './cube';
import { Drawing } from './drawing';

interface Lighting {
  cubes: readonly Cube[];
  pick: Pick | undefined;
  names: readonly string[];
  /** The reference of what is selected. */
  selected: string;
  /** The picked value, once it is known, and the term of its sum that the pointer is on. */
  value: string | undefined;
  term: Summand | undefined;
}

/** Lights the contraction's edge and the picked row and column, and names what is drawn. */
export class MatMulLayer implements Layer {
  readonly object = new Group();
  private host: Host | undefined;
  private lighting: Lighting | undefined;
  private shows = { labels: true, shapes: true };

  attach(host: Host): void {
    this.host = host;
  }

  show(lighting: Lighting): void {
    this.lighting = lighting;
    this.host?.redraw();
  }

  update(): void {
    this.shows = { labels: isShown('labels'), shapes: isShown('captions') };
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    if (!this.lighting) {
      return;
    }
    const { cubes, pick, names, selected, value, term } = this.lighting;
    const drawing = new Drawing(pen, frame);
    const inView = new Set(frame.closed.map(({ id }) => Number.parseInt(id, 10)));
    const seen = cubes.filter(({ number }) => inView.has(number));
    const picked = seen.find(({ number }) => number === pick?.product);
    for (const cube of seen) {
      drawing.edge(cube, cube === picked ? 3 : 1.5);
    }
    if (picked && pick) {
      drawing.cross(picked, pick);
      if (term) {
        drawing.term(picked, pick, term);
      }
      drawing.value(picked, pick, value ?? '');
    }
    if (!this.shows.labels) {
      return;
    }
    if (picked && pick) {
      drawing.axes(picked, pick, names);
    }
    for (const cube of cubes.length > 1 ? new Set([...(picked ? [picked] : []), ...seen]) : []) {
      drawing.title(cube, cube === picked);
    }
    for (const cube of seen) {
      drawing.planeNames(cube, this.shows.shapes && cube === picked, selected);
    }
  }

  bytes(): number {
    return 0;
  }

  dispose(): void {
    this.host = undefined;
  }
}
