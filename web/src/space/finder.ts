import type { Point, Solid } from '../api/types';
import { inspection } from '../context';
import type { Pilot } from './camera/pilot';
import { boxAround, cornersOf } from './geometry';
import type { Picture } from './picture';
import { isInSight, selectedCells } from './reveal';
import type { Emphasis, Host, Layer, Scene } from './scene';
import { emphasisOf } from './tools';

/** What finding things needs of the stage. */
export interface Searched extends Host {
  readonly scene: Scene;
  readonly pilot: Pilot;
  readonly layers: readonly Layer[];
  readonly picture: { peek(): Picture | undefined };
}

/** Keeps the way down to the selection open, and takes the camera there. */
export class Finder {
  /** The solids from the top down to the selected node's. */
  private path: Solid[] = [];
  private request: AbortController | undefined;
  /** The camera goes to the path's end, if it cannot see it, once there is a picture. */
  private owesMove = false;

  constructor(private readonly stage: Searched) {}

  get forced(): Set<string> {
    return new Set(this.path.slice(0, -1).map(({ id }) => id));
  }

  /** The solid that shows the selection best is marked, even if it only holds it or shares its weights. */
  emphasisOf(solid: Solid): Emphasis {
    const emphasis = emphasisOf(solid);
    return emphasis === 'plain' && solid.id === this.path.at(-1)?.id ? 'holds-selected' : emphasis;
  }

  async locate(address: string | undefined, moves: boolean): Promise<void> {
    this.cancel();
    const request = new AbortController();
    this.request = request;
    const isNode = address !== undefined && address !== inspection.model.peek()?.root.address;
    // A scene that fails says so when it is opened.
    const found = isNode ? this.stage.scene.locate(address, request.signal).catch(() => []) : Promise.resolve([]);
    const path = await this.stage.track(found);
    if (!request.signal.aborted) {
      this.path = path;
      this.owesMove = moves;
      this.stage.redraw();
    }
  }

  cancel(): void {
    this.request?.abort();
  }

  /** Called before each picture of a loaded scene. */
  settle(): void {
    const { pilot } = this.stage;
    const solid = this.path.at(-1);
    if (this.owesMove && solid && this.emphasisOf(solid) !== 'hidden') {
      const cells = selectedCells(inspection.selection.peek(), [solid]);
      const box = cells ? boxAround(cells) : solid;
      if (!isInSight(box, pilot.lensOf(pilot.goal))) {
        pilot.bringIntoView(box);
      }
    }
    this.owesMove = false;
  }

  async frameSelection(): Promise<void> {
    const selection = inspection.selection.peek();
    await this.locate(selection.kind === 'nothing' ? undefined : selection.address, false);
    const points = await this.selectedPoints();
    if (points.length > 0) {
      this.stage.pilot.frame(points);
    } else {
      this.stage.pilot.goHome();
    }
  }

  async frameNode(address: string): Promise<void> {
    const solid = (await this.stage.track(this.stage.scene.locate(address, new AbortController().signal))).at(-1);
    if (solid) {
      this.stage.pilot.frame(cornersOf(solid));
    }
  }

  private async selectedPoints(): Promise<Point[]> {
    const selection = inspection.selection.peek();
    const seen = this.stage.picture.peek()?.seen ?? [];
    const [drawn] = this.stage.layers.flatMap((layer) => layer.boxOf?.(selection) ?? []);
    const cells = selectedCells(selection, [...this.path, ...seen.map(({ solid }) => solid)]);
    if (drawn || cells) {
      return drawn ? cornersOf(drawn) : (cells ?? []);
    }
    const selected = seen.filter(({ emphasis }) => emphasis === 'selected').map(({ solid }) => solid);
    return [...selected, ...this.path.slice(-1)].flatMap(cornersOf);
  }
}
