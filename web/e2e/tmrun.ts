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
  /** Absent means that the values are kept. `tiles` takes a single tile. */
  level?: 'stats' | 'tiles';
}

const ALIGNMENT = 16;

function frameOf(kind: string, payload: Uint8Array): Buffer {
  const header = Buffer.alloc(ALIGNMENT);
  header.write(kind);
  header.writeUInt32LE(kind === 'DATA' ? 0 : crc32(payload), 4);
  header.writeBigUInt64LE(BigInt(payload.length), 8);
  return Buffer.concat([header, payload, Buffer.alloc(-payload.length & (ALIGNMENT - 1))]);
}

/** Some of the values must be finite. */
function statsOf(all: number[]): number[] {
  const values = all.filter(Number.isFinite);
  const nans = all.filter(Number.isNaN).length;
  const sum = (term: (value: number) => number) => values.reduce((total, value) => total + term(value), 0);
  const counts = [values.length, nans, all.length - values.length - nans, sum((value) => Number(value === 0))];
  const sums = [sum(Number), sum(Math.abs), sum((value) => value ** 2), sum((value) => value ** 4)];
  return [...counts, values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b)), ...sums];
}

/** Writes a run, with the same tokens in every step, and returns its path. */
export function writeRun(path: string, head: object, tokens: object, ...steps: TestCapture[][]): string {
  const record = (kind: string, content: object) => frameOf(kind, deflateSync(JSON.stringify(content)));
  const frames = [Buffer.from('TMRUN\r\n\x1a\0\0\0\0\x01\0\0\0'), record('HEAD', head)];
  const store = ({ buffer }: { buffer: ArrayBuffer }) => {
    const offset = frames.reduce((bytes, { length }) => bytes + length, ALIGNMENT);
    frames.push(frameOf('DATA', new Uint8Array(buffer)));
    return offset;
  };
  const describe = ({ values, level, ...capture }: TestCapture) => {
    const stored = capture.dtype === 'BOOL' ? Uint8Array.from(values) : Float32Array.from(values);
    const stats = statsOf([...stored]);
    const tiles = level === 'tiles' ? store(Float64Array.from(stats)) : undefined;
    return { ...capture, stats, tiles, values: level ? undefined : store(stored) };
  };
  for (const [step, captures] of steps.entries()) {
    frames.push(record('STEP', { step, tokens, captures: captures.map(describe) }));
  }
  frames.push(record('DONE', {}));
  writeFileSync(path, Buffer.concat(frames));
  return path;
}
