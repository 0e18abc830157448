import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export interface TestTensor {
  shape: number[];
  /** A typed array of the dtype's width. */
  data: ArrayBufferView;
  /** F32 unless given. */
  dtype?: string;
}

/** An F32 tensor whose values come from their flat index. */
export function tensorOf(shape: number[], value: (index: number) => number): TestTensor {
  const length = shape.reduce((product, side) => product * side, 1);
  return { shape, data: Float32Array.from({ length }, (_, index) => value(index)) };
}

/** Writes a safetensors file with the tensors in the order given, and returns its path. */
export function writeSafetensors(
  path: string,
  tensors: Record<string, TestTensor>,
  metadata?: Record<string, string>,
): string {
  const header: Record<string, unknown> = { __metadata__: metadata };
  const bodies: Uint8Array[] = [];
  let offset = 0;
  for (const [name, { shape, data, dtype = 'F32' }] of Object.entries(tensors)) {
    header[name] = { dtype, shape, data_offsets: [offset, offset + data.byteLength] };
    bodies.push(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
    offset += data.byteLength;
  }
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc(-json.length & 7, ' ');
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length + padding.length));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Buffer.concat([length, json, padding, ...bodies]));
  return path;
}
