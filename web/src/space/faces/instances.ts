import {
  BufferAttribute,
  DoubleSide,
  GLSL3,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  RawShaderMaterial,
  type ShaderMaterialParameters,
} from 'three';

const VECTOR = 4;

/** One draw call of quads, each described by a few vec4 that are already in clip space. */
export class Instances {
  readonly mesh: Mesh<InstancedBufferGeometry, RawShaderMaterial>;
  private readonly buffer: InstancedInterleavedBuffer;
  private count = 0;

  constructor(
    names: readonly string[],
    private readonly capacity: number,
    parameters: ShaderMaterialParameters,
  ) {
    const stride = names.length * VECTOR;
    this.buffer = new InstancedInterleavedBuffer(new Float32Array(capacity * stride), stride);
    const geometry = new InstancedBufferGeometry();
    geometry.setAttribute('position', new BufferAttribute(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0), 3));
    geometry.setIndex([0, 1, 2, 2, 1, 3]);
    for (const [k, name] of names.entries()) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, VECTOR, k * VECTOR));
    }
    const material = new RawShaderMaterial({ glslVersion: GLSL3, side: DoubleSide, ...parameters });
    material.forceSinglePass = true;
    this.mesh = new Mesh(geometry, material);
    this.mesh.frustumCulled = false;
    this.mesh.visible = false;
  }

  get bytes(): number {
    return this.buffer.array.byteLength;
  }

  /** Replaces the quads by those that draw adds. */
  fill(draw: () => void): void {
    this.count = 0;
    draw();
    this.mesh.geometry.instanceCount = this.count;
    this.mesh.visible = this.count > 0;
    if (this.count > 0) {
      this.buffer.clearUpdateRanges();
      this.buffer.addUpdateRange(0, this.count * this.buffer.stride);
      this.buffer.needsUpdate = true;
    }
  }

  /** Takes a vector for each name. Beyond the capacity, a quad is left out. */
  add(...vectors: (readonly number[])[]): void {
    if (this.count < this.capacity) {
      for (const [k, vector] of vectors.entries()) {
        this.buffer.array.set(vector, this.count * this.buffer.stride + k * VECTOR);
      }
      this.count++;
    }
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }
}
