// The faces on the GPU: one draw call for all heatmaps, and one for all that lies over them.
import { type Camera, Group, Matrix4, Vector2 } from 'three';
import type { Patch } from '../../views/heatmap/data/patch';
import { blockSize } from '../../views/heatmap/data/patch';
import type { Frame } from '../scene';
import { Atlas } from './atlas';
import { Instances } from './instances';
import type { Paint } from './paint';
import { type Ink, Pen } from './pen';
import pieceFragment from './piece.fragment.glsl';
import pieceVertex from './piece.vertex.glsl';
import { Plane, type Projection } from './placement';
import { MOST_FACES, type Shown } from './shown';
import strokeFragment from './stroke.fragment.glsl';
import strokeVertex from './stroke.vertex.glsl';

const MOST_PIECES = 2 * MOST_FACES;
const MOST_STROKES = 8192;
/** How far heatmaps and strokes are lifted towards the camera, in the length that a pixel covers. */
const PIECE_LIFT = 0.5;
const STROKE_LIFT = 12;
/** A solid's depth is computed in float32, so it errs by up to this share of its length. */
const DEPTH_ERROR = 2 ** -20;
const MOST_LIFT = 200;
const CLEAR: Ink = [0, 0, 0, 0];

export function isPerspective(camera: Camera): boolean {
  return camera.projectionMatrix.elements[15] === 0;
}

/** A lift changes depth alone: whatever is lifted stays on its pixel. */
export function projectionOf({ camera, height }: Frame, liftPixels = 0): Projection {
  const amount = (2 * liftPixels) / (height * (camera.projectionMatrix.elements[5] ?? 1));
  const lift = isPerspective(camera)
    ? new Matrix4().makeScale(1 - amount, 1 - amount, 1 - amount)
    : new Matrix4().makeTranslation(0, 0, amount);
  return lift.premultiply(camera.projectionMatrix).multiply(camera.matrixWorldInverse).elements;
}

/** The further lift that clears the longest slab in view. */
function clearanceOf(faces: readonly Shown[]): number {
  const lengths = faces.flatMap(({ view }) => [view.rows, view.cols].map(({ cells, scale }) => cells * scale));
  return Math.min(DEPTH_ERROR * Math.max(0, ...lengths), MOST_LIFT);
}

export class Drawing {
  readonly object = new Group();
  private readonly atlas = new Atlas();
  private readonly uniforms = { atlas: { value: this.atlas.texture }, screen: { value: new Vector2() } };
  private readonly pieces = new Instances(['corner', 'across', 'down', 'texels', 'bounds', 'veil'], MOST_PIECES, {
    vertexShader: pieceVertex,
    fragmentShader: pieceFragment,
    uniforms: this.uniforms,
  });
  private readonly strokes = new Instances(['start', 'end', 'ink'], MOST_STROKES, {
    vertexShader: strokeVertex,
    fragmentShader: strokeFragment,
    uniforms: this.uniforms,
    transparent: true,
    depthWrite: false,
  });

  constructor() {
    this.strokes.mesh.renderOrder = 1;
    this.object.add(this.pieces.mesh, this.strokes.mesh);
  }

  get bytes(): number {
    return this.atlas.bytes + this.pieces.bytes + this.strokes.bytes;
  }

  /** The veil lies over the faces that are dimmed. */
  drawPieces(frame: Frame, faces: readonly Shown[], paints: ReadonlyMap<Patch, Paint>, veil: Ink): void {
    const projection = projectionOf(frame, PIECE_LIFT + clearanceOf(faces));
    this.atlas.hold(paints);
    this.uniforms.atlas.value = this.atlas.texture;
    this.pieces.fill(() => {
      for (const shown of faces) {
        this.addPieces(shown, new Plane(shown.face, projection), shown.emphasis === 'dimmed' ? veil : CLEAR);
      }
    });
  }

  /** `draw` can ask for a pen on any of the faces. */
  drawStrokes(frame: Frame, faces: readonly Shown[], draw: (penOf: (shown: Shown) => Pen) => void): void {
    const projection = projectionOf(frame, STROKE_LIFT + clearanceOf(faces));
    const add = this.strokes.add.bind(this.strokes);
    this.uniforms.screen.value.set(frame.width, frame.height);
    this.strokes.fill(() => draw(({ face }) => new Pen(new Plane(face, projection), add)));
  }

  dispose(): void {
    this.atlas.dispose();
    this.pieces.dispose();
    this.strokes.dispose();
  }

  private addPieces({ pieces }: Shown, plane: Plane, veil: Ink): void {
    for (const { patch, cells } of pieces) {
      const slot = this.atlas.slotOf(patch);
      if (!slot) {
        continue;
      }
      const block = blockSize(patch);
      const rows = cells.bottom - cells.top;
      const cols = cells.right - cells.left;
      const x = slot.x + (cells.left - patch.cells.left) / block.cols;
      const y = slot.y + (cells.top - patch.cells.top) / block.rows;
      this.pieces.add(
        plane.at({ row: cells.top, col: cells.left }),
        plane.perCol.map((step) => step * cols),
        plane.perRow.map((step) => step * rows),
        [x, y, cols / block.cols, rows / block.rows],
        [slot.x + 0.5, slot.y + 0.5, slot.x + patch.cols - 0.5, slot.y + patch.rows - 0.5],
        veil,
      );
    }
  }
}
