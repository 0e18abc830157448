import type { JSX } from 'preact';
import type { Task } from '../api/types';
import { commands, describeCommand } from '../commands';
import { engine, inspection } from '../context';
import type { Download } from '../context/downloads';
import { formatPlural } from '../ui/format';
import { Menu, toggleMenu } from '../ui/Menu';
import { Meter } from '../ui/Meter';
import { ProblemNote } from '../ui/states';
import { shareOf, TaskList } from '../widgets/TaskList';

const menuId = 'jobs-menu';

commands.register({ id: 'jobs', title: 'Show the jobs', group: 'Window', key: 'J', run: () => toggleMenu(menuId) });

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
