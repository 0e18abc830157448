import type { Contents, Point, Solid } from '../api/types';
import { inspection, type Selection } from '../context';
import type { Pilot } from './camera/pilot';
import { TOP } from './detail/tree';
import { boxAround, cornersOf } from './geometry';
import type { Box, Emphasis, Host, Layer, Scene } from './scene';
import { emphasisOf } from './tools';
import { isInSight, pathTo, reachesIntoSight, regionOf, selectedCells } from './whereabouts';

/** What finding things needs of the stage. */
interface Searched extends Host {
  readonly scene: Scene;
  readonly pilot: Pilot;
  readonly layers: readonly Layer[];
  contentsOf(id: string): Contents | undefined;
}

/** Keeps the way down to the selection open, and takes the camera there. */
export class Finder {
  /** The solids from the top down to the selected node's. */
  private path: Solid[] = [];
  private request: AbortController | undefined;
  /** The camera goes to the selection, if it cannot see it, once a picture has a place for it. */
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

  async locate(moves: boolean): Promise<void> {
    this.cancel();
    const request = new AbortController();
    this.request = request;
    this.owesMove = false;
    const selection = inspection.selection.peek();
    const isWhole = selection.kind === 'node' && selection.address === inspection.model.peek()?.root.address;
    // A scene that fails says so when it is opened.
    const found = isWhole ? Promise.resolve([]) : pathTo(selection, this.stage.scene, request.signal).catch(() => []);
    const path = await this.stage.track(found);
    if (!request.signal.aborted) {
      this.path = path;
      this.owesMove = moves;
      this.stage.redraw();
    }
  }

  /** Looks in a new scene, which may be the first to hold the selection. */
  relocate(): Promise<void> {
    return this.locate(this.owesMove);
  }

  cancel(): void {
    this.request?.abort();
  }

  /** Called before each picture of a loaded scene. */
  settle(): void {
    const solid = this.path.at(-1);
    if (this.owesMove && solid) {
      this.reveal(solid);
    } else if (this.owesMove) {
      this.revealInLayers();
    }
  }

  async frameSelection(): Promise<void> {
    await this.locate(false);
    const points = this.selectedPoints();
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

  private reveal(solid: Solid): void {
    const { pilot } = this.stage;
    const cells = selectedCells(inspection.selection.peek(), solid);
    const box = cells ? boxAround(cells) : solid;
    if (this.emphasisOf(solid) !== 'hidden' && !isInSight(box, pilot.lensOf(pilot.goal))) {
      pilot.bringIntoView(box);
    }
    this.owesMove = false;
  }

  /** A bar may be clicked while its foot is outside the picture, so any part of it counts as in sight. */
  private revealInLayers(): void {
    const { pilot } = this.stage;
    const selection = inspection.selection.peek();
    const region = regionOf(selection);
    const exact = region && selection.kind === 'cell' ? { ...selection, kind: 'region' as const, region } : selection;
    const box = this.drawnBox(exact);
    if (box && !reachesIntoSight(box, pilot.lensOf(pilot.goal))) {
      pilot.bringIntoView(box);
    }
    this.owesMove = box === undefined;
  }

  private drawnBox(selection: Selection): Box | undefined {
    return this.stage.layers.flatMap((layer) => layer.boxOf?.(selection) ?? [])[0];
  }

  private selectedPoints(): Point[] {
    const selection = inspection.selection.peek();
    const last = this.path.slice(-1);
    const [cells] = last.map((solid) => selectedCells(selection, solid));
    if (inspection.many.peek() === undefined) {
      const drawn = this.drawnBox(selection);
      const exact = cells ?? (drawn && cornersOf(drawn));
      if (exact) {
        return exact;
      }
    }
    return [...this.selectedIn(TOP), ...last].flatMap(cornersOf);
  }

  /** The loaded solids that are selected. Of several nodes, one that is not loaded has its holder stand for it. */
  private selectedIn(id: string): Solid[] {
    return (this.stage.contentsOf(id)?.solids ?? []).flatMap((solid) => {
      const emphasis = emphasisOf(solid);
      if (emphasis !== 'holds-selected') {
        return emphasis === 'selected' ? [solid] : [];
      }
      const inside = this.selectedIn(solid.id);
      return inside.length === 0 && inspection.many.peek() !== undefined ? [solid] : inside;
    });
  }
}
