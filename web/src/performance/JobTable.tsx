import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { cancelScheduledJob } from '../api/performance';
import { readableRef } from '../api/reference';
import type { Performance, ScheduledJob } from '../api/types';
import { attempt } from '../context/attempt';
import { isReadOnly } from '../context/readOnly';
import { formatBytes, formatCount } from '../ui/format';
import { Empty } from '../ui/states';
import { type Column, Figure, Headings } from './cells';
import { formatRate, formatSeconds, NONE, rateOf, stateOf } from './figures';

const MOST_ROWS = 50;

const columns: Column[] = [
  ['Read', "Bytes of the models' files that its steps read. What came from a cache or the index is not counted."],
  ['Rate', 'Those bytes over the time that it took. For a burst of requests, over the time that their steps ran.'],
  ['Time', 'From when its first step began to wait, until it ended.'],
  ['Busy', 'The time of its steps, added up over the cores.'],
  ['Wait', 'The longest that one of its steps waited for its turn.'],
];

function cancel(job: ScheduledJob): void {
  attempt(cancelScheduledJob(job.id));
}

interface RowProps {
  job: ScheduledJob;
  queue: string;
  marked: Signal<number | undefined>;
}

function JobRow({ job, queue, marked }: RowProps): JSX.Element {
  const name = readableRef(job.name);
  const canCancel = job.canCancel && !isReadOnly.value;
  const mark = (): void => {
    marked.value = job.id;
  };
  return (
    <tr
      tabIndex={-1}
      data-item
      data-marked={job.id === marked.value || undefined}
      class={job.isRunning ? undefined : 'muted'}
      onFocus={mark}
      onPointerEnter={mark}
      onKeyDown={({ key }) => key === 'Delete' && canCancel && cancel(job)}
    >
      <th scope="row" class="clipped" data-tip={name}>
        {name}
        {job.requests > 1 && <span class="faint"> ×{formatCount(job.requests)}</span>}
      </th>
      <td class="clipped">{queue}</td>
      <td class="clipped" data-tip={job.note || undefined}>
        {job.backends.join(', ') || NONE}
        {job.note && <span class="warning"> {job.note}</span>}
      </td>
      <Figure amount={job.work.bytes} format={formatBytes} />
      <Figure amount={rateOf(job)} format={formatRate} />
      <Figure amount={job.duration} format={formatSeconds} />
      <Figure amount={job.work.busy} format={formatSeconds} />
      <Figure amount={job.work.steps} format={() => formatSeconds(job.work.longestWait)} />
      <td class="job-state">
        {stateOf(job)}
        {canCancel && (
          <button
            type="button"
            class="link muted"
            aria-label={`Cancel ${name}`}
            data-tip="Stop it at its next step (Delete)"
            onClick={() => cancel(job)}
          >
            Cancel
          </button>
        )}
      </td>
    </tr>
  );
}

/** The jobs that run, and then the latest that have ended. */
export function JobTable({ shown, marked }: { shown: Performance; marked: Signal<number | undefined> }): JSX.Element {
  if (shown.jobs.length === 0) {
    return (
      <Empty title="No jobs yet">
        <p>Whatever reads or computes values is listed here: select a tensor, or run a query.</p>
      </Empty>
    );
  }
  return (
    <table class="job-table" aria-label="Jobs">
      <thead>
        <tr>
          <th scope="col">Job</th>
          <th scope="col" class="queue" data-tip="The queue of its latest step.">
            Priority
          </th>
          <th scope="col" class="backend" data-tip="What ran its steps. I/O stands for downloads and reads of headers.">
            Backend
          </th>
          <Headings of={columns} />
          <th scope="col" class="job-state">
            State
          </th>
        </tr>
      </thead>
      <tbody>
        {shown.jobs.slice(0, MOST_ROWS).map((job) => (
          <JobRow key={job.id} job={job} queue={shown.queues[job.priority]?.title ?? ''} marked={marked} />
        ))}
      </tbody>
    </table>
  );
}
