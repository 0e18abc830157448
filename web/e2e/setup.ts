import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds tmorph once, with the bundle that is in dist, unless TMORPH_BINARY names one. */
export default function buildBinary(): (() => void) | undefined {
  if (process.env.TMORPH_BINARY) {
    return undefined;
  }
  const folder = mkdtempSync(join(tmpdir(), 'tmorph-e2e-'));
  const binary = join(folder, 'tmorph');
  execFileSync('go', ['build', '-o', binary, '../cmd/tmorph'], { cwd: join(import.meta.dirname, '..') });
  process.env.TMORPH_BINARY = binary;
  return () => rmSync(folder, { recursive: true });
}
