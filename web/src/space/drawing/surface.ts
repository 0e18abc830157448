import { signal } from '@preact/signals';
import { type Camera, ColorManagement, LinearSRGBColorSpace, type Object3D, WebGLRenderer } from 'three';
import type { Problem } from '../../api/types';
import { fitCanvas } from '../../views/heatmap/drawing/pen';
import type { Screen } from '../camera/pose';
import { look } from '../look';
import { BYTES_PER_PIXEL } from './budget';
import { copyElement, stripOf } from './copy';

// Colours pass through as they are written, so that they match the legends and the 2D view.
ColorManagement.enabled = false;

const NO_WEBGL: Problem = {
  subject: '',
  cause: 'The 3D views need WebGL2, which this browser does not offer.',
  cure: "Turn on hardware acceleration in the browser's settings, or use another browser. The panels work without it.",
};

const CONTEXT_LOST: Problem = {
  subject: '',
  cause: 'The browser has taken away the graphics context.',
  cure: 'The picture returns when the browser gives it back. Reload the page if it does not.',
};

/** Two canvases: WebGL for the scene, and 2D above it for texts. */
export class Surface {
  readonly problem = signal<Problem | undefined>(undefined);
  private readonly renderer: WebGLRenderer | undefined;
  private readonly listening = new AbortController();

  constructor(
    private readonly picture: HTMLCanvasElement,
    private readonly overlay: HTMLCanvasElement,
    restored: () => void,
  ) {
    // The buffer is preserved so that the picture can be saved between frames.
    const context = picture.getContext('webgl2', { antialias: true, alpha: false, preserveDrawingBuffer: true });
    if (!context) {
      this.problem.value = NO_WEBGL;
      return;
    }
    this.renderer = new WebGLRenderer({ canvas: picture, context });
    this.renderer.outputColorSpace = LinearSRGBColorSpace;
    const { signal } = this.listening;
    const resume = (): void => {
      this.problem.value = undefined;
      restored();
    };
    picture.addEventListener('webglcontextlost', () => (this.problem.value = CONTEXT_LOST), { signal });
    picture.addEventListener('webglcontextrestored', resume, { signal });
    overlay.addEventListener('contextrestored', restored, { signal });
  }

  get bytes(): number {
    return this.picture.width * this.picture.height * BYTES_PER_PIXEL;
  }

  /** Returns the number of draw calls. */
  render(world: Object3D, camera: Camera, screen: Screen, pixelRatio: number): number {
    if (!this.renderer) {
      return 0;
    }
    const [width, height] = [Math.round(screen.width * pixelRatio), Math.round(screen.height * pixelRatio)];
    if (this.picture.width !== width || this.picture.height !== height) {
      this.renderer.setSize(width, height, false);
    }
    this.renderer.setClearColor(look.value.ground);
    this.renderer.render(world, camera);
    return this.renderer.info.render.calls;
  }

  /** Clears the texts, and returns a pen whose unit is the CSS pixel. */
  freshPen({ width, height }: Screen): CanvasRenderingContext2D | null {
    fitCanvas(this.overlay, width, height, devicePixelRatio);
    const pen = this.overlay.getContext('2d');
    pen?.reset();
    pen?.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  /** The picture with its texts and its legend under it, as a PNG file. */
  snapshot(legend: readonly Element[]): Promise<Blob | null> {
    const { clientWidth: width, clientHeight: height } = this.overlay;
    const strip = stripOf(legend);
    const wholeWidth = Math.max(width, strip.width);
    const whole = document.createElement('canvas');
    whole.width = Math.round(wholeWidth * devicePixelRatio);
    whole.height = Math.round((height + strip.height) * devicePixelRatio);
    const pen = whole.getContext('2d');
    if (pen) {
      pen.fillStyle = look.value.ground;
      pen.fillRect(0, 0, whole.width, whole.height);
      pen.scale(devicePixelRatio, devicePixelRatio);
      for (const layer of [this.picture, this.overlay]) {
        pen.drawImage(layer, Math.round((wholeWidth - width) / 2), 0, width, height);
      }
      pen.translate(-strip.left, height - strip.top);
      for (const element of legend) {
        copyElement(pen, element);
      }
    }
    return new Promise((resolve) => whole.toBlob(resolve));
  }

  dispose(): void {
    this.listening.abort();
    this.renderer?.dispose();
    // A browser allows few contexts, and frees one late unless told to.
    this.renderer?.forceContextLoss();
  }
}
