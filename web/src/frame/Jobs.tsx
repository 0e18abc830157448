import type { JSX } from 'preact';
import { cancelJob } from '../api/analysis';
import type { Task } from '../api/types';
import { commands, describeCommand } from '../commands';
import { engine, inspection } from '../context';
import { attempt } from '../context/attempt';
import type { Download } from '../context/downloads';
import { isReadOnly } from '../context/readOnly';
import { formatBytes, formatPlural } from '../ui/format';
import { Menu, toggleMenu } from '../ui/Menu';
import { Meter } from '../ui/Meter';
import { ProblemNote } from '../ui/states';

const menuId = 'jobs-menu';

commands.register({ id: 'jobs', title: 'Show the jobs', group: 'Window', key: 'J', run: () => toggleMenu(menuId) });

function shareOf({ done, total }: Task): number {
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

function DownloadItem({ download }: { download: Download }): JSX.Element {
  const { model, node, problem, cancel } = download;
  return (
    <>
      <div class="item">
        <span class="clipped spacer">
          {problem ? 'Could not fetch' : 'Fetching'} {node.path || model.label}
        </span>
        <button type="button" class="link muted" data-item onClick={cancel}>
          {problem ? 'Dismiss' : 'Cancel'}
        </button>
      </div>
      {problem && <ProblemNote problem={problem} />}
    </>
  );
}

function Face({ tasks, failures }: { tasks: readonly Task[]; failures: number }): JSX.Element {
  const [first] = tasks;
  if (!first) {
    return failures > 0 ? (
      <span class="error">{formatPlural(failures, 'failed job')}</span>
    ) : (
      <span class="faint">No jobs</span>
    );
  }
  return (
    <>
      <span class="clipped muted">{tasks.length === 1 ? first.label : formatPlural(tasks.length, 'job')}</span>
      <Meter share={tasks.reduce((sum, task) => sum + shareOf(task), 0) / tasks.length} />
    </>
  );
}

export function Jobs(): JSX.Element {
  const tasks = engine.status.value?.tasks ?? [];
  const downloads = inspection.remote.downloads.all.value;
  const failures = downloads.filter(({ problem }) => problem).length;
  return (
    <Menu id={menuId} label="Jobs" tip={describeCommand('jobs')} face={<Face tasks={tasks} failures={failures} />}>
      <div class="jobs">
        <TaskList />
        {downloads.map((download) => (
          <DownloadItem key={download.model.id + download.node.address} download={download} />
        ))}
        {tasks.length + downloads.length === 0 && (
          <p class="item muted">Nothing is being indexed, analysed or downloaded.</p>
        )}
      </div>
    </Menu>
  );
}
