// What a 3D view gives the stage. The stage does the rest: camera, level of detail, drawing, labels and picking.
import type { Camera, Object3D, Ray } from 'three';
import type { Cell, Contents, Face, Point, Solid } from '../api/types';
import type { Region, Selection } from '../context';
import type { Ink } from './drawing/lettering';

export interface Box {
  min: Point;
  max: Point;
}

/** A rectangle of the stage, in CSS pixels. */
export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A tree of solids. One with the same key replaces the last without moving the camera or flickering. */
export interface Scene {
  /** Changes when the camera should start afresh. */
  key: string;
  /** What the solids of these ids hold, in their order. The empty id is the top. Another function reloads all. */
  open(ids: readonly string[], signal: AbortSignal): Promise<Contents[]>;
  /** The solids from the top down to the one that shows a node best. It is empty if the scene lacks the node. */
  locate(address: string, signal: AbortSignal): Promise<Solid[]>;
  /** A CSS colour. Without one, a solid has its block's tint. */
  colorOf?(solid: Solid): string | undefined;
  /** The direction from the scene to the camera at first. */
  seenFrom?: Point;
  /** What the camera shows at first, if not the top's solids, links and signs. */
  bounds?: Box;
  /** The axis across the floors of frames: y for things that stand on the ground, z for those that hang on a wall. */
  floor?: 'y' | 'z';
  /** A solid opens when each of those inside would have a square of this many pixels a side. It is 20 unless given. */
  grain?: number;
  /** The solids touch, so a name beside one would seem to be its neighbour's. */
  packed?: boolean;
  /** A layer writes the names of all solids, the selected ones too. */
  namedByLayer?: boolean;
  /** A frame marks a selected group, so the faces in it go without outlines. */
  framesSelection?: boolean;
  /** What is open is loaded again as the model's index grows. */
  followsIndex?: boolean;
  /** Writes a solid's label, for a scene that keeps room for them, and says if it fitted. Outer solids come first. */
  inscribe?(solid: Solid, sheet: Sheet): boolean;
  /** Further lines for the readout of what the pointer is over. */
  describe?(hit: Hit): string[];
}

/** What a scene writes one solid's label with. */
export interface Sheet {
  pen: CanvasRenderingContext2D;
  /** Whether the solid is drawn as an outline on the floor. */
  isFrame: boolean;
  captions: boolean;
  /** The ink of a selected solid's label. */
  accent: Ink | undefined;
  project(point: Point): { x: number; y: number } | undefined;
  /** Reserves a rectangle for the label. It is false if another text is there. */
  claim(rect: Rect): boolean;
}

/** What lies under the pointer, down to a tile or a value if the screen resolves one. */
export interface Hit {
  point: Point;
  distance: number;
  address: string;
  solid?: Solid;
  cell?: Cell;
  region?: Region;
  /** What the readout shows in place of the cell's value or the solid's figure. */
  value?: string;
  /** What the readout calls it, if not its solid's label. */
  title?: string;
  /** Further lines for the readout. */
  notes?: string[];
  /** What a layer draws it as, to outline and to frame. */
  box?: Box;
}

/** One picture that is about to be drawn. */
export interface Frame {
  camera: Camera;
  /** In CSS pixels. */
  width: number;
  height: number;
  /** What the camera looks at. Vertices that are measured from here stay exact in float32. */
  focus: Point;
  /** The solids in view that are drawn closed, and those that are opened. */
  closed: readonly Solid[];
  opened: readonly Solid[];
  /** Those of the closed solids. */
  faces: readonly Face[];
  /** Where a point lands, in CSS pixels. It is absent behind the camera. */
  project(point: Point): { x: number; y: number } | undefined;
  /** The CSS pixels that a unit of length covers at a point. */
  scaleAt(point: Point): number;
  /** The rectangle round the part of a box that is in front of the camera. */
  rectOf(box: Box): Rect | undefined;
  /** Where a layer draws a selection. */
  boxOf(selection: Selection): Box | undefined;
  /** The ray through a pixel. */
  rayAt(x: number, y: number): Ray;
  /** Reserves a rectangle for a text in annotate. It is false if another text is there. */
  claim(rect: Rect): boolean;
}

/** What a layer may ask of the stage. */
export interface Host {
  /** Draws again, once, at the next animation frame. */
  redraw(): void;
  /** The stage is busy until the work ends. A failure is shown with a way to retry. */
  track<T>(work: Promise<T>): Promise<T>;
}

/** Whatever is drawn beside solids: heatmaps on faces, a relief, a volume, a measure. */
export interface Layer {
  readonly object: Object3D;
  attach(host: Host): void;
  /** Called before each frame. Signals that it reads redraw the stage when they change. */
  update(frame: Frame): void;
  /** Draws texts and marks over the picture, in CSS pixels. */
  annotate?(pen: CanvasRenderingContext2D, frame: Frame): void;
  /** The nearest hit of all layers and solids wins. At equal distance a layer's does. */
  pick?(ray: Ray, frame: Frame): Hit | undefined;
  /** Where it draws the selection, for the camera to frame. */
  boxOf?(selection: Selection): Box | undefined;
  /** Asks again for what has failed. */
  retry?(): void;
  /** What it holds on the GPU. */
  bytes(): number;
  dispose(): void;
}

/** How a solid stands to the selection, the hidden set and the filter. */
export type Emphasis = 'plain' | 'selected' | 'holds-selected' | 'dimmed' | 'hidden';

/** What a view hands to the stage at each render. */
export interface Showing {
  scene: Scene;
  layers: readonly Layer[];
  /** Returns true to take a click, which then selects nothing. */
  onPick?: ((hit: Hit | undefined, event: MouseEvent) => boolean) | undefined;
}
