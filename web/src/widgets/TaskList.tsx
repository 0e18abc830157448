import type { JSX } from 'preact';
import { cancelJob } from '../api/analysis';
import type { Task } from '../api/types';
import { engine } from '../context';
import { attempt } from '../context/attempt';
import { isReadOnly } from '../context/readOnly';
import { formatBytes } from '../ui/format';
import { Meter } from '../ui/Meter';

export function shareOf({ done, total }: Task): number {
  return total > 0 ? done / total : 0;
}

function describeProgress(task: Task): string {
  if (task.isJob) {
    return `${Math.floor(100 * shareOf(task))}%`;
  }
  return task.total > 0 ? `${formatBytes(task.done)} of ${formatBytes(task.total)}` : formatBytes(task.done);
}

function cancel({ id }: Task): void {
  attempt(cancelJob(id));
}

/** How far each of the engine's tasks has come. A view that has a Cancel of its own asks for none here. */
export function TaskList({ cancellable = true }: { cancellable?: boolean }): JSX.Element {
  return (
    <>
      {engine.status.value?.tasks.map((task) => (
        <div class="item task" key={task.id}>
          <span class="clipped spacer">{task.label}</span>
          <span class="number muted">{describeProgress(task)}</span>
          {cancellable && task.isJob && !isReadOnly.value && (
            <button type="button" class="link muted" data-item onClick={() => cancel(task)}>
              Cancel
            </button>
          )}
          <Meter share={shareOf(task)} />
        </div>
      ))}
    </>
  );
}
