import { HATCH, type Palette, rgbOf } from '../color/colors';
import { rampOf, SCALES, unitOf, warp, zeroOf } from '../color/scale';
import { blockSize, type Patch } from '../data/patch';
import { pixelBox, positionAt, type Viewport } from '../geometry/camera';
import type { Layer } from '../geometry/levels';
import fragmentShader from './fragment.glsl';
import type { Look } from './pen';
import { colorOfCss, FADE, LEAST_LIGHT, type Scene, type ShadedLayer } from './scene';
import vertexShader from './vertex.glsl';

/** A full patch takes 1 MiB. More are kept only while one frame needs them all. */
const MOST_TEXTURES = 64;
const MASK_UNIT = 1;

function link(gl: WebGL2RenderingContext): WebGLProgram {
  const program = gl.createProgram();
  const stages = [
    [gl.VERTEX_SHADER, vertexShader],
    [gl.FRAGMENT_SHADER, fragmentShader],
  ] as const;
  for (const [type, source] of stages) {
    const shader = gl.createShader(type);
    if (shader) {
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(`The heatmap's shader did not compile: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

function unitRgb(color: number): number[] {
  return rgbOf(color).map((byte) => byte / 255);
}

/** Draws patches. It holds nothing but GPU copies, so after a lost context a new one simply takes its place. */
export class Renderer {
  private readonly program: WebGLProgram;
  /** In the order in which they were last drawn. */
  private readonly textures = new Map<Float32Array, WebGLTexture>();
  private readonly uniforms = new Map<string, WebGLUniformLocation | null>();

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.program = link(gl);
    gl.useProgram(this.program);
    gl.uniform1i(this.uniform('masked'), MASK_UNIT);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** Draws a scene on a canvas that has so many pixels per CSS pixel. */
  draw({ view, painted, shading, light }: Scene, { palette, accent }: Look, pixelRatio: number): void {
    const { gl } = this;
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform1i(this.uniform('channel'), shading.channel);
    gl.uniform3fv(this.uniform('zeroColor'), unitRgb(zeroOf(shading, palette)));
    gl.uniform3fv(this.uniform('hues'), palette.change.flatMap(unitRgb));
    gl.uniform1i(this.uniform('isLeaning'), Number(shading.tone === 'leaning'));
    gl.uniform3fv(this.uniform('nonFiniteColor'), unitRgb(palette.nonFinite));
    gl.uniform3fv(this.uniform('maskedColors'), palette.masked.flatMap(unitRgb));
    gl.uniform2f(this.uniform('hatch'), Math.round(HATCH.period * pixelRatio), HATCH.stripe * pixelRatio);
    gl.uniform1f(this.uniform('fade'), light ? FADE : 0);
    gl.uniform1i(this.uniform('isLight'), 0);
    for (const layer of painted) {
      this.useColoring(layer, palette);
      this.drawLayer(layer, view, pixelRatio);
    }
    if (light) {
      gl.uniform1i(this.uniform('isLight'), 1);
      gl.uniform3fv(this.uniform('lightColor'), unitRgb(colorOfCss(accent)));
      gl.uniform1f(this.uniform('leastLight'), LEAST_LIGHT);
      gl.uniform1f(this.uniform('fullShare'), light.full);
      for (const layer of light.layers) {
        this.drawLayer(layer, view, pixelRatio);
      }
    }
    const masks = painted.filter(({ patch }) => patch.masked).length;
    this.forgetBeyond(Math.max(MOST_TEXTURES, painted.length + masks + (light?.layers.length ?? 0)));
  }

  private useColoring({ patch, coloring }: ShadedLayer, palette: Palette): void {
    const { gl } = this;
    gl.uniform1i(this.uniform('scale'), SCALES.indexOf(coloring.scale));
    gl.uniform1i(this.uniform('isSigned'), Number(coloring.ramp === 'signed'));
    gl.uniform1i(this.uniform('ofMagnitudes'), Number(coloring.magnitudes));
    gl.uniform3fv(this.uniform('ramp'), rampOf(coloring, palette).flatMap(unitRgb));
    gl.uniform1f(this.uniform('logUnit'), Math.log2(unitOf(coloring)) - Math.log2(patch.scale));
    gl.uniform2f(this.uniform('ends'), warp(coloring, coloring.low), warp(coloring, coloring.high));
  }

  private forgetBeyond(most: number): void {
    for (const [data, texture] of this.textures) {
      if (this.textures.size > most) {
        this.textures.delete(data);
        this.gl.deleteTexture(texture);
      }
    }
  }

  private drawLayer({ patch, cells }: Layer, view: Viewport, pixelRatio: number): void {
    const { gl } = this;
    const pixels = pixelBox(view, cells);
    const left = Math.round(pixels.left * pixelRatio);
    const top = Math.round(pixels.top * pixelRatio);
    const right = Math.round(pixels.right * pixelRatio);
    const bottom = Math.round(pixels.bottom * pixelRatio);
    gl.viewport(left, gl.drawingBufferHeight - bottom, right - left, bottom - top);

    const block = blockSize(patch);
    const cornerCol = positionAt(view.cols, left / pixelRatio) - patch.cells.left;
    const cornerRow = positionAt(view.rows, top / pixelRatio) - patch.cells.top;
    const blockWidth = block.cols * view.cols.scale * pixelRatio;
    const blockHeight = block.rows * view.rows.scale * pixelRatio;
    gl.uniform2f(this.uniform('cornerPixel'), left, gl.drawingBufferHeight - top);
    gl.uniform2f(this.uniform('cornerBlock'), cornerCol / block.cols, cornerRow / block.rows);
    gl.uniform2f(this.uniform('blocksPerPixel'), 1 / blockWidth, 1 / blockHeight);
    gl.uniform2f(this.uniform('blockCells'), block.cols, block.rows);
    gl.uniform2f(
      this.uniform('patchCells'),
      patch.cells.right - patch.cells.left,
      patch.cells.bottom - patch.cells.top,
    );

    gl.uniform1i(this.uniform('hasMask'), Number(patch.masked !== undefined));
    // A sampler wants a texture even where it is not read.
    this.bind(MASK_UNIT, patch, patch.masked ?? patch.data);
    this.bind(0, patch, patch.data);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  private bind(unit: number, patch: Patch, data: Float32Array): void {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE0 + unit);
    const texture = this.textures.get(data) ?? this.upload(patch, data);
    this.textures.delete(data);
    this.textures.set(data, texture);
    gl.bindTexture(gl.TEXTURE_2D, texture);
  }

  private upload(patch: Patch, data: Float32Array): WebGLTexture {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    const [stored, given] = data === patch.masked ? [gl.R32F, gl.RED] : [gl.RGBA32F, gl.RGBA];
    gl.texImage2D(gl.TEXTURE_2D, 0, stored, patch.cols, patch.rows, 0, given, gl.FLOAT, data);
    return texture;
  }

  private uniform(name: string): WebGLUniformLocation | null {
    const location = this.uniforms.get(name) ?? this.gl.getUniformLocation(this.program, name);
    this.uniforms.set(name, location);
    return location;
  }
}
