import {
  type BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type ShaderMaterial,
} from 'three';
import type { Point } from '../../api/types';
import { INSTANCE_BUDGET } from '../detail/cut';
import type { Rgb } from '../look';

/** Many copies of one shape in one draw call. Each frame writes them anew, attribute by attribute. */
export class Batch {
  readonly mesh: Mesh<InstancedBufferGeometry, ShaderMaterial>;
  private readonly buffer: InstancedInterleavedBuffer;
  private written = 0;

  /** Attributes are given by their names and lengths, in the order in which they are written. */
  constructor(shape: BufferGeometry, material: ShaderMaterial, attributes: Record<string, number>) {
    const geometry = new InstancedBufferGeometry();
    geometry.index = shape.index;
    geometry.attributes = { ...shape.attributes };
    const stride = Object.values(attributes).reduce((sum, length) => sum + length, 0);
    this.buffer = new InstancedInterleavedBuffer(new Float32Array(stride * INSTANCE_BUDGET), stride);
    this.buffer.setUsage(DynamicDrawUsage);
    let offset = 0;
    for (const [name, length] of Object.entries(attributes)) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, length, offset));
      offset += length;
    }
    this.mesh = new Mesh(geometry, material);
    this.mesh.frustumCulled = false;
  }

  get count(): number {
    return this.written / this.buffer.stride;
  }

  get bytes(): number {
    return this.buffer.array.byteLength;
  }

  /** Points are stored as measured from the origin, which keeps those near it exact in float32. */
  begin(origin: Point): void {
    this.mesh.position.copy(origin);
    this.written = 0;
  }

  point({ x, y, z }: Point): this {
    const origin = this.mesh.position;
    return this.numbers(x - origin.x, y - origin.y, z - origin.z);
  }

  color(rgb: Rgb, fourth: number): this {
    return this.numbers(rgb[0], rgb[1], rgb[2], fourth);
  }

  numbers(...values: number[]): this {
    for (const value of values) {
      this.buffer.array[this.written++] = value;
    }
    return this;
  }

  end(): void {
    this.mesh.visible = this.written > 0;
    this.mesh.geometry.instanceCount = this.count;
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, this.written);
    this.buffer.needsUpdate = true;
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }
}
