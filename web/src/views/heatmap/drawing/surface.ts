import { signal } from '@preact/signals';
import type { Problem } from '../../../api/types';
import type { Box, Place } from '../geometry/box';
import { type Chart, drawChart } from './chart';
import { drawFrames, drawSymbols, withinPicture } from './overlay';
import { fitCanvas, freshPen, type Look } from './pen';
import { drawPage, type Page } from './printing';
import { Renderer } from './renderer';
import type { Scene } from './scene';

/** Everything that is on the canvases at one moment. */
export interface Frame {
  scene: Scene;
  chart: Chart | undefined;
  pages: Page[];
  selected: Place | undefined;
  gutters: Box;
  look: Look;
  pixelRatio: number;
}

const COLOR_INPUTS = ['scene', 'gutters', 'look', 'pixelRatio'] as const;

const NO_WEBGL: Problem = {
  subject: '',
  cause: 'The heatmap needs WebGL2, which this browser does not offer.',
  cure: "Turn on hardware acceleration in the browser's settings, or use another browser.",
};

const CONTEXT_LOST: Problem = {
  subject: '',
  cause: 'The browser has taken away the graphics context.',
  cure: 'The picture returns as soon as the context does. If it stays away, reload the page.',
};

/** Two canvases, painted on demand: WebGL for the colours, and 2D above it for lines and text. */
export class Surface {
  readonly problem = signal<Problem | undefined>(undefined);
  private readonly gl: WebGL2RenderingContext | null;
  private readonly listening = new AbortController();
  private renderer: Renderer | undefined;
  private frame: Frame | undefined;
  /** The frame whose colours are on the WebGL canvas. */
  private colored: Frame | undefined;
  private request = 0;

  constructor(
    private readonly colors: HTMLCanvasElement,
    private readonly overlay: HTMLCanvasElement,
  ) {
    const { signal } = this.listening;
    this.gl = colors.getContext('webgl2', { antialias: false, depth: false });
    colors.addEventListener('webglcontextlost', (event) => this.lose(event), { signal });
    colors.addEventListener('webglcontextrestored', () => this.rebuild(), { signal });
    overlay.addEventListener('contextrestored', () => this.show(this.frame), { signal });
    this.rebuild();
  }

  show(frame: Frame | undefined): void {
    this.frame = frame;
    this.request ||= requestAnimationFrame(() => this.paint());
  }

  dispose(): void {
    this.listening.abort();
    cancelAnimationFrame(this.request);
    // A page may have only a few contexts, and the garbage collector is slow to return them.
    this.gl?.getExtension('WEBGL_lose_context')?.loseContext();
  }

  private lose(event: Event): void {
    // This asks the browser to restore the context.
    event.preventDefault();
    this.renderer = undefined;
    this.problem.value = CONTEXT_LOST;
  }

  private rebuild(): void {
    this.renderer = this.gl ? new Renderer(this.gl) : undefined;
    this.problem.value = this.gl ? undefined : NO_WEBGL;
    this.colored = undefined;
    this.show(this.frame);
  }

  private paint(): void {
    this.request = 0;
    const { frame, colored } = this;
    if (!frame) {
      return;
    }
    if (COLOR_INPUTS.some((input) => frame[input] !== colored?.[input])) {
      this.paintColors(frame);
    }
    this.paintOverlay(frame);
  }

  private paintColors(frame: Frame): void {
    const { scene, gutters, look, pixelRatio } = frame;
    fitCanvas(this.colors, scene.view.cols.pixels, scene.view.rows.pixels, pixelRatio);
    this.colors.style.left = `${Math.round(gutters.left * pixelRatio) / pixelRatio}px`;
    this.colors.style.top = `${Math.round(gutters.top * pixelRatio) / pixelRatio}px`;
    this.renderer?.draw(scene, look, pixelRatio);
    this.colored = frame;
  }

  private paintOverlay({ scene, chart, pages, selected, gutters, look, pixelRatio }: Frame): void {
    const { view, marks } = scene;
    const width = gutters.left + view.cols.pixels + gutters.right;
    const height = gutters.top + (chart?.bottom ?? view.rows.pixels) + gutters.bottom;
    const pen = freshPen(this.overlay, { width, height }, gutters, { pixelRatio, look });
    if (!pen) {
      return;
    }
    if (chart) {
      drawChart(pen, view, chart, selected);
    }
    withinPicture(pen, view, 0, () => {
      for (const page of pages) {
        drawPage(pen, scene, page);
      }
      drawFrames(pen, view, marks);
    });
    withinPicture(pen, view, gutters.bottom, () => drawSymbols(pen, view, marks));
  }
}
