import { computed, effect, signal, untracked } from '@preact/signals';
import { Scene as World } from 'three';
import { problemOf } from '../api/client';
import type { Contents, Point, Problem } from '../api/types';
import { inspection } from '../context';
import { pixelRatio } from '../ui/density';
import { listenForGestures } from './camera/gestures';
import { Pilot } from './camera/pilot';
import type { Screen } from './camera/pose';
import { Rig } from './camera/rig';
import { eyeParam, isOrthographic } from './camera/settings';
import { cutScene, USUAL_GRAIN } from './detail/cut';
import { TOP, Tree } from './detail/tree';
import { affordableRatio, type Cost } from './drawing/budget';
import { coveredRects } from './drawing/covers';
import { DrawLoop } from './drawing/loop';
import { Solids } from './drawing/solids';
import { Surface } from './drawing/surface';
import { Finder } from './finder';
import { cellsOn, cornersOf, type Pixel, pointsOf } from './geometry';
import { Picture } from './picture';
import type { Box, Frame, Hit, Host, Layer, Scene, Showing } from './scene';
import { choose, isMarking, isSettling, isShown } from './tools';

/** A double click on a layer's block fills this share of the picture with it, and the rest with its neighbours. */
const BLOCK_SHARE = 1 / 3;

interface Parts {
  /** Takes the pointer's events. */
  element: HTMLElement;
  picture: HTMLCanvasElement;
  overlay: HTMLCanvasElement;
}

/** Draws a scene and its layers, on demand. */
export class Stage implements Host {
  readonly element: HTMLElement;
  readonly surface: Surface;
  readonly pilot: Pilot;
  readonly finder = new Finder(this);
  readonly picture = signal<Picture | undefined>(undefined);
  readonly cost = signal<Cost>({ frames: 0, drawCalls: 0, instances: 0, gpuBytes: 0, time: 0 });
  readonly problem = signal<Problem | undefined>(undefined);
  readonly pointer = signal<Pixel | undefined>(undefined);
  readonly hover = computed(() => {
    const [pixel, picture] = [this.pointer.value, this.picture.value];
    return pixel && untracked(() => picture?.hitAt(pixel));
  });
  layers: readonly Layer[] = [];

  private readonly works = signal(0);
  private readonly loop = new DrawLoop(() => this.drawOrReport());
  private readonly isLoading = signal(false);
  readonly isBusy = computed(
    () => this.works.value > 0 || this.loop.isDue.value || this.isLoading.value || isSettling.value,
  );

  private readonly world = new World();
  private readonly solids = new Solids();
  private readonly size = signal({ width: 0, height: 0 });
  private readonly ending = new AbortController();
  private tree: Tree;
  private rig: Rig;
  private extent: { source: Contents | Box | undefined; points: Point[] } = { source: undefined, points: [] };

  constructor(
    { element, picture, overlay }: Parts,
    private showing: Showing,
  ) {
    this.element = element;
    this.surface = new Surface(picture, overlay, () => this.redraw());
    this.world.add(this.solids.object);
    this.tree = this.newTree();
    this.rig = new Rig(this.scene.key);
    this.pilot = new Pilot({
      rig: () => this.rig,
      screen: () => this.screen(),
      extent: () => this.extentPoints(),
      signs: () => this.tree.contentsOf(TOP)?.signs ?? [],
      seenFrom: () => this.scene.seenFrom,
      hitAt: (pixel) => this.picture.peek()?.surfaceAt(pixel),
    });
    this.setLayers(showing.layers);
    this.listen();
  }

  get scene(): Scene {
    return this.showing.scene;
  }

  /** Whether the scene's top has arrived. */
  get isLoaded(): boolean {
    return this.tree.contentsOf(TOP) !== undefined;
  }

  /** Whether the scene is empty, and has no bounds for a layer to fill. */
  get isBare(): boolean {
    return this.extentPoints().length === 0;
  }

  contentsOf(id: string): Contents | undefined {
    return this.tree.contentsOf(id);
  }

  show(showing: Showing): void {
    const before = this.scene;
    this.showing = showing;
    this.setLayers(showing.layers);
    if (showing.scene.key !== before.key) {
      this.tree.cancel();
      this.rig.dispose();
      this.tree = this.newTree();
      this.rig = new Rig(showing.scene.key);
    } else if (showing.scene.open !== before.open) {
      this.tree.replaceSource(showing.scene.open);
    }
    if (showing.scene.key !== before.key || showing.scene.open !== before.open) {
      this.problem.value = undefined;
      void this.finder.relocate();
    }
    this.redraw();
  }

  redraw(): void {
    this.loop.request();
  }

  async track<T>(work: Promise<T>): Promise<T> {
    this.works.value = this.works.peek() + 1;
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof DOMException && error.name === 'AbortError')) {
        this.problem.value = problemOf(error);
      }
      throw error;
    } finally {
      // What awaits the work gets to ask for a picture before the stage counts as idle.
      setTimeout(() => (this.works.value = this.works.peek() - 1));
    }
  }

  retry(): void {
    this.problem.value = undefined;
    this.tree.refresh();
    for (const layer of this.layers) {
      layer.retry?.();
    }
    this.redraw();
  }

  frame(): Frame | undefined {
    return this.picture.peek()?.frame;
  }

  pick(x: number, y: number): Hit | undefined {
    return this.picture.peek()?.hitAt({ x, y });
  }

  /** Measure and Probe work in every view, also in one that gives clicks a meaning of its own. */
  click({ x, y }: Pixel, event: MouseEvent): void {
    const hit = this.pick(x, y);
    if (isMarking() || !this.showing.onPick?.(hit, event)) {
      choose(hit, event);
    }
  }

  frameBox(box: Box): void {
    this.pilot.frame(cornersOf(box));
  }

  frameNode(address: string): void {
    // A failure is shown by track.
    this.finder.frameNode(address).catch(() => {});
  }

  dispose(): void {
    this.ending.abort();
    this.loop.stop();
    this.finder.cancel();
    this.tree.cancel();
    this.rig.dispose();
    this.setLayers([]);
    this.solids.dispose();
    this.surface.dispose();
  }

  private newTree(): Tree {
    return new Tree(this.scene.open, {
      changed: () => this.redraw(),
      failed: (error) => (this.problem.value = problemOf(error)),
    });
  }

  private setLayers(layers: readonly Layer[]): void {
    for (const gone of this.layers.filter((layer) => !layers.includes(layer))) {
      this.world.remove(gone.object);
      gone.dispose();
    }
    for (const added of layers.filter((layer) => !this.layers.includes(layer))) {
      this.world.add(added.object);
      added.attach(this);
    }
    this.layers = layers;
  }

  private listen(): void {
    const { signal } = this.ending;
    const pointing = {
      hover: (pixel: Pixel | undefined) => (this.pointer.value = pixel),
      click: (pixel: Pixel, event: MouseEvent) => this.click(pixel, event),
      doubleClick: ({ x, y }: Pixel): void => {
        const { solid, region, box } = this.pick(x, y) ?? {};
        if (box) {
          this.pilot.frame(cornersOf(box), BLOCK_SHARE);
        } else if (solid) {
          this.pilot.frame(solid.face && region ? cellsOn(solid.face, region) : cornersOf(solid));
        }
      },
    };
    listenForGestures(this.element, this.pilot, pointing, signal);

    const sizes = new ResizeObserver(() => {
      this.size.value = { width: this.element.clientWidth, height: this.element.clientHeight };
    });
    sizes.observe(this.element);
    signal.addEventListener('abort', () => sizes.disconnect());

    const growing = inspection.revision.subscribe(() => {
      if (this.scene.followsIndex && this.picture.peek()) {
        this.tree.refresh();
        this.redraw();
      }
    });
    signal.addEventListener('abort', growing);
    signal.addEventListener('abort', this.followPlace());
  }

  /** A camera that comes with a link, a bookmark or Back stays, and so does one in which several nodes are swept up. */
  private followPlace(): () => void {
    const selection = computed(() => JSON.stringify(inspection.selection.value));
    let located: string | undefined;
    return effect(() => {
      const [selected, eye] = [selection.value, eyeParam.value];
      untracked(() => {
        const isPlaced = this.rig.follow(eye) || (located === undefined && this.rig.isLinked);
        if (selected !== located) {
          located = selected;
          void this.finder.locate(!isPlaced && inspection.many.value === undefined);
        }
      });
    });
  }

  private screen(): Screen {
    const { width, height } = this.size.value;
    return { width: Math.max(width, 1), height: Math.max(height, 1), orthographic: isOrthographic() };
  }

  private extentPoints(): readonly Point[] {
    const source = this.scene.bounds ?? this.tree.contentsOf(TOP);
    if (source !== this.extent.source) {
      const points = source && ('solids' in source ? pointsOf(source) : cornersOf(source));
      this.extent = { source, points: points ?? [] };
    }
    return this.extent.points;
  }

  private drawOrReport(): void {
    if (this.size.value.height === 0 || this.size.value.width === 0 || this.surface.problem.value) {
      this.isLoading.value = false;
      return;
    }
    try {
      this.draw();
    } catch (error) {
      this.problem.value = problemOf(error);
      reportError(error);
    }
  }

  private draw(): void {
    const start = performance.now();
    const { scene, layers, solids } = this;
    if (this.isLoaded) {
      this.finder.settle();
    }
    const lens = this.pilot.lensAt(start);
    const cut = cutScene({
      lens,
      grain: scene.grain ?? USUAL_GRAIN,
      contentsOf: (id) => this.tree.contentsOf(id),
      emphasisOf: (solid) => this.finder.emphasisOf(solid),
      forced: this.finder.forced,
      wereOpen: new Set(this.frame()?.opened.map(({ id }) => id)),
    });
    untracked(() => this.tree.want(cut.wanted));
    this.isLoading.value = this.tree.isLoading;

    const picture = new Picture(scene, lens, cut, layers, coveredRects(this.element));
    for (const layer of layers) {
      layer.update(picture.frame);
    }
    const held = layers.reduce((sum, layer) => sum + layer.bytes(), solids.bytes);
    const ratio = affordableRatio(lens.screen, pixelRatio.value, held);
    solids.update(cut, lens, scene, { pixelRatio: ratio, links: isShown('links') });
    const drawCalls = this.surface.render(this.world, lens.camera, lens.screen, ratio);
    const pen = this.surface.freshPen(lens.screen);
    if (pen) {
      picture.annotate(pen);
    }

    this.picture.value = picture;
    this.cost.value = {
      frames: this.cost.peek().frames + 1,
      drawCalls,
      instances: solids.instances,
      gpuBytes: held + this.surface.bytes,
      time: performance.now() - start,
    };
    if (this.rig.isFlying) {
      this.redraw();
    }
  }
}
