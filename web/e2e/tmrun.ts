import { writeFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';

export interface TestCapture {
  module: string;
  kind: string;
  shape: number[];
  dtype: 'F32' | 'BOOL';
  values: number[];
  device?: string;
  strides?: number[];
}

const ALIGNMENT = 16;

function frameOf(kind: string, payload: Uint8Array): Buffer {
  const header = Buffer.alloc(ALIGNMENT);
  header.write(kind);
  header.writeUInt32LE(kind === 'DATA' ? 0 : crc32(payload), 4);
  header.writeBigUInt64LE(BigInt(payload.length), 8);
  return Buffer.concat([header, payload, Buffer.alloc(-payload.length & (ALIGNMENT - 1))]);
}

/** The values must be finite. */
function statsOf(values: number[]): number[] {
  const sum = (term: (value: number) => number) => values.reduce((all, value) => all + term(value), 0);
  const counts = [values.length, 0, 0, sum((value) => Number(value === 0))];
  const sums = [sum(Number), sum(Math.abs), sum((value) => value ** 2), sum((value) => value ** 4)];
  return [...counts, values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b)), ...sums];
}

/** Writes a run of one step, and returns its path. */
export function writeRun(path: string, head: object, tokens: object, captures: TestCapture[]): string {
  const record = (kind: string, content: object) => frameOf(kind, deflateSync(JSON.stringify(content)));
  const frames = [Buffer.from('TMRUN\r\n\x1a\0\0\0\0\x01\0\0\0'), record('HEAD', head)];
  const described = captures.map(({ values, ...capture }) => {
    const offset = frames.reduce((bytes, { length }) => bytes + length, ALIGNMENT);
    const stored = capture.dtype === 'BOOL' ? Uint8Array.from(values) : Float32Array.from(values);
    frames.push(frameOf('DATA', new Uint8Array(stored.buffer)));
    return { ...capture, stats: statsOf([...stored]), values: offset };
  });
  frames.push(record('STEP', { step: 0, tokens, captures: described }), record('DONE', {}));
  writeFileSync(path, Buffer.concat(frames));
  return path;
}
