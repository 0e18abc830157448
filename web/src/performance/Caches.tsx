import type { JSX } from 'preact';
import type { AnswerState } from '../api/answer';
import type { DiskCache, MemoryCache, MemoryUse } from '../api/types';
import { formatBytes, formatCount, formatShare } from '../ui/format';
import { Meter } from '../ui/Meter';
import { ProblemNote } from '../ui/states';
import { type Column, Figure, Headings } from './cells';

const memoryColumns: Column[] = [
  ['Size', 'What it holds now. The sizes of query results and layouts are estimates.'],
  ['Entries', 'The results that it keeps.'],
  ['Hits', 'The share of requests that it answered without work, since tmorph started.'],
];

const diskColumns: Column[] = [
  ['Size', 'What it takes on the disk. The command tmorph cache prune deletes what has not been used lately.'],
  ['Entries', 'The files or repositories that it holds something of.'],
];

function totalOf(parts: readonly { bytes: number }[]): number {
  return parts.reduce((sum, { bytes }) => sum + bytes, 0);
}

function CacheRow({ cache: { name, bytes, entries, hits, misses, evictions } }: { cache: MemoryCache }): JSX.Element {
  const counts = `Hits: ${formatCount(hits)}. Misses: ${formatCount(misses)}. Dropped for room: ${formatCount(evictions)}.`;
  return (
    <tr>
      <th scope="row" data-tip-title={name} data-tip={counts}>
        {name}
      </th>
      <Figure amount={bytes} format={formatBytes} />
      <Figure amount={entries} format={formatCount} />
      <Figure amount={hits + misses} format={(asked) => formatShare(hits / asked)} />
    </tr>
  );
}

/** The one budget, and who holds what of it. */
export function MemoryTable({ memory: { budget, steps, cacheRoom, caches } }: { memory: MemoryUse }): JSX.Element {
  const used = steps + totalOf(caches);
  const rule =
    'TMORPH_MEMORY sets the budget. Caches get half of what the running steps leave, ' +
    `${formatBytes(cacheRoom)} now, and the garbage collector needs the other half. What was used longest ago goes first.`;
  return (
    <table aria-label="Memory">
      <caption data-tip-title="Memory" data-tip={rule}>
        <span class="heading">Memory</span>
        <Meter share={used / budget} />
        {formatBytes(used)} of {formatBytes(budget)}
      </caption>
      <thead>
        <tr>
          <th scope="col">Held by</th>
          <Headings of={memoryColumns} />
        </tr>
      </thead>
      <tbody>
        <tr>
          <th scope="row" data-tip="The buffers and mapped pages of the steps that run now.">
            Running steps
          </th>
          <Figure amount={steps} format={formatBytes} />
          <td colSpan={2} />
        </tr>
        {caches.map((cache) => (
          <CacheRow key={cache.name} cache={cache} />
        ))}
      </tbody>
    </table>
  );
}

/** The parts of the cache's folder that hold anything. */
export function DiskTable({ answer: { value, problem } }: { answer: AnswerState<DiskCache[]> }): JSX.Element | null {
  if (!value) {
    return problem ? <ProblemNote problem={problem} /> : null;
  }
  const parts = value.filter(({ entries }) => entries > 0);
  return (
    <table aria-label="Disk cache">
      <caption data-tip="What is kept for later runs, of all models. TMORPH_CACHE names the folder.">
        <span class="heading">Disk cache</span>
        {parts.length > 0 ? formatBytes(totalOf(parts)) : 'empty'}
      </caption>
      {parts.length > 0 && (
        <thead>
          <tr>
            <th scope="col">Folder</th>
            <Headings of={diskColumns} />
          </tr>
        </thead>
      )}
      <tbody>
        {parts.map(({ name, folder, bytes, entries }) => (
          <tr key={name}>
            <th scope="row" data-tip={folder}>
              {name}
            </th>
            <Figure amount={bytes} format={formatBytes} />
            <Figure amount={entries} format={formatCount} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}
