import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Performance, Queue, ScheduledJob } from '../api/types';
import { formatBytes, formatCount, formatPlural } from '../ui/format';
import { barsOf, SPAN } from './bars';
import { type Column, Figure, Headings } from './cells';
import { formatRate, formatSeconds, stateOf } from './figures';

const columns: Column[] = [
  ['Running', 'Steps that are on a core now. A step is a few milliseconds of a job.'],
  ['Waiting', 'Steps that wait for a core or for memory now. The highest queue goes first.'],
  ['Steps', 'Steps that ended in the last minute.'],
  ['Mean wait', 'How long those steps waited for their turn, on average.'],
  ['Longest', 'The longest that one of them waited.'],
];

const percent = (share: number) => `${100 * share}%`;

interface SeriesProps {
  title: string;
  tip: string;
  values: number[];
  /** The value that fills the track. */
  top: number;
  format: (value: number) => string;
}

/** One figure for each second of the last minute. */
function Series({ title, tip, values, top, format }: SeriesProps): JSX.Element {
  const peak = Math.max(...values);
  return (
    <tr>
      <th scope="row" data-tip-title={title} data-tip={tip}>
        {title}
      </th>
      <td class="figure" colSpan={columns.length}>
        {format(values.at(-1) ?? 0)} <span class="faint">now,</span> {format(peak)} <span class="faint">at most</span>
      </td>
      <td class="track">
        <div class="series" aria-hidden="true">
          {values.map((value, second) => (
            <span key={second} data-tip={`${format(value)}, ${SPAN - second} s ago`}>
              {value > 0 && <span style={{ height: percent(value / Math.max(top, peak)) }} />}
            </span>
          ))}
        </div>
      </td>
    </tr>
  );
}

function describe(job: ScheduledJob): string {
  const requests = job.requests > 1 ? `${formatCount(job.requests)} requests, ` : '';
  const steps = formatPlural(job.work.steps, 'step');
  return `${requests}${steps} and ${formatBytes(job.work.bytes)} in ${formatSeconds(job.duration)}; ${stateOf(job)}.`;
}

interface QueueProps {
  queue: Queue;
  jobs: ScheduledJob[];
  marked: Signal<number | undefined>;
}

function QueueTrack({ queue: { title, purpose, now, work }, jobs, marked }: QueueProps): JSX.Element {
  const bars = barsOf(jobs);
  const rows = 1 + Math.max(0, ...bars.map(({ row }) => row));
  return (
    <tr>
      <th scope="row" data-tip-title={title} data-tip={purpose}>
        {title}
      </th>
      <Figure amount={now.running} format={formatCount} />
      <Figure amount={now.waiting} format={formatCount} />
      <Figure amount={work.steps} format={formatCount} />
      <Figure amount={work.steps} format={() => formatSeconds(work.meanWait)} />
      <Figure amount={work.steps} format={() => formatSeconds(work.longestWait)} />
      <td class="track">
        <div class="job-bars" aria-hidden="true">
          {bars.map(({ job, left, width, row }) => (
            <span
              key={job.id}
              data-running={job.isRunning || undefined}
              data-marked={job.id === marked.value || undefined}
              data-tip-title={job.name}
              data-tip={describe(job)}
              style={{
                right: percent(1 - left - width),
                width: percent(width),
                top: percent(row / rows),
                height: percent(1 / rows),
              }}
              onPointerEnter={() => {
                marked.value = job.id;
              }}
            >
              {rows === 1 && width > 0.08 && job.name}
            </span>
          ))}
        </div>
      </td>
    </tr>
  );
}

/** The queues in their order, each with its jobs of the last minute, under the throughput of that minute. */
export function Tracks({ shown, marked }: { shown: Performance; marked: Signal<number | undefined> }): JSX.Element {
  const { queues, jobs, throughput, lag, workers, transfers } = shown;
  return (
    <table class="tracks" aria-label="Queues">
      <thead>
        <tr>
          <th scope="col">Queue</th>
          <Headings of={columns} />
          <th scope="col" class="track" aria-label="The last minute">
            <div class="ruler">
              {[60, 45, 30, 15].map((seconds) => (
                <span key={seconds}>−{seconds} s</span>
              ))}
            </div>
          </th>
        </tr>
      </thead>
      <tbody>
        {queues.map((queue, priority) => (
          <QueueTrack
            key={queue.title}
            queue={queue}
            jobs={jobs.filter((job) => job.priority === priority)}
            marked={marked}
          />
        ))}
        {transfers.running + transfers.waiting > 0 && (
          <tr>
            <th
              scope="row"
              data-tip="Downloads and reads of headers take no core. They have slots of their own, in the same order."
            >
              I/O
            </th>
            <Figure amount={transfers.running} format={formatCount} />
            <Figure amount={transfers.waiting} format={formatCount} />
          </tr>
        )}
      </tbody>
      <tbody class="throughput" style={{ '--lag': percent(lag / SPAN) }}>
        <Series
          title="Read"
          tip="Bytes of the models' files that steps read in a second, from the disk or the system's page cache."
          values={throughput.map(({ bytes }) => bytes)}
          top={0}
          format={formatRate}
        />
        <Series
          title="Busy"
          tip={`Steps running at once, on average over a second. There is room for ${formatCount(workers)}, one to a core, and one more if it is urgent.`}
          values={throughput.map(({ busy }) => busy)}
          top={workers}
          format={(steps) => `${steps.toFixed(1)} of ${workers}`}
        />
      </tbody>
    </table>
  );
}
