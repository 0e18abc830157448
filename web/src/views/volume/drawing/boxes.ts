// Bars on the GPU, in one draw call, and the way to pick one.
import {
  BufferAttribute,
  type Camera,
  DoubleSide,
  GLSL3,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Mesh,
  RawShaderMaterial,
  type Ray,
  Vector3,
  Vector4,
} from 'three';
import { isPerspective } from '../../../space/faces/drawing';
import { entryInto } from '../../../space/geometry';
import type { Box } from '../../../space/scene';
import { around } from '../forms/form';
import fragmentShader from './bar.fragment.glsl';
import vertexShader from './bar.vertex.glsl';
import type { Bar } from './bars';

const SIDES = [0, 1, 2];
const BYTES_PER_BAR = 28;
/** Neighbouring bars share a box, which a ray must meet before they are tried. */
const BUNDLE = 128;
/** The fourth byte of a masked bar's tint. */
const HATCHED = 128;

function geometryOf(bars: readonly Bar[], origin: Vector3): InstancedBufferGeometry {
  const least = new Float32Array(3 * bars.length);
  const size = new Float32Array(3 * bars.length);
  const tint = new Uint8ClampedArray(4 * bars.length);
  for (const [k, { min, max, color, isLit, isMasked }] of bars.entries()) {
    least.set([min.x - origin.x, min.y - origin.y, min.z - origin.z], 3 * k);
    size.set([max.x - min.x, max.y - min.y, max.z - min.z], 3 * k);
    tint.set([color[0], color[1], color[2], isMasked ? HATCHED : isLit ? 255 : 0], 4 * k);
  }
  const corners = SIDES.flatMap((side) => [0, 0, side, 1, 0, side, 0, 1, side, 1, 1, side]);
  const geometry = new InstancedBufferGeometry();
  geometry.setAttribute('position', new BufferAttribute(Float32Array.from(corners), 3));
  geometry.setIndex(SIDES.flatMap((side) => [0, 1, 2, 2, 1, 3].map((corner) => 4 * side + corner)));
  geometry.setAttribute('least', new InstancedBufferAttribute(least, 3));
  geometry.setAttribute('size', new InstancedBufferAttribute(size, 3));
  geometry.setAttribute('tint', new InstancedBufferAttribute(tint, 4, true));
  geometry.instanceCount = bars.length;
  return geometry;
}

export class Boxes {
  private readonly eye = new Vector4();
  private readonly material = new RawShaderMaterial({
    glslVersion: GLSL3,
    side: DoubleSide,
    vertexShader,
    fragmentShader,
    uniforms: { eye: { value: this.eye } },
  });
  readonly mesh = new Mesh(new InstancedBufferGeometry(), this.material);
  bars: readonly Bar[] = [];
  private bundles: { box: Box; bars: Bar[] }[] = [];

  constructor() {
    this.mesh.frustumCulled = false;
    this.mesh.visible = false;
  }

  get bytes(): number {
    return this.bars.length * BYTES_PER_BAR;
  }

  /** Vertices are measured from the first bar, so that they stay exact in float32 far from the origin. */
  fill(bars: readonly Bar[]): void {
    this.bars = bars;
    this.bundles = Array.from({ length: Math.ceil(bars.length / BUNDLE) }, (_, k) => {
      const bundled = bars.slice(k * BUNDLE, (k + 1) * BUNDLE);
      return { box: around(bundled), bars: bundled };
    });
    this.mesh.position.copy(bars[0]?.min ?? new Vector3());
    this.mesh.geometry.dispose();
    this.mesh.geometry = geometryOf(bars, this.mesh.position);
    this.mesh.visible = bars.length > 0;
  }

  face(camera: Camera): void {
    const isPlace = isPerspective(camera);
    const { x, y, z } = isPlace
      ? camera.position.clone().sub(this.mesh.position)
      : new Vector3().setFromMatrixColumn(camera.matrixWorld, 2);
    this.eye.set(x, y, z, Number(isPlace));
  }

  pick({ origin, direction }: Ray): { bar: Bar; distance: number } | undefined {
    let nearest: { bar: Bar; distance: number } | undefined;
    for (const { box, bars } of this.bundles) {
      const holdsEye = origin
        .clone()
        .clamp(box.min as Vector3, box.max as Vector3)
        .equals(origin);
      for (const bar of holdsEye || entryInto(box, origin, direction) !== undefined ? bars : []) {
        const distance = entryInto(bar, origin, direction);
        if (distance !== undefined && distance < (nearest?.distance ?? Number.POSITIVE_INFINITY)) {
          nearest = { bar, distance };
        }
      }
    }
    return nearest;
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.material.dispose();
  }
}
