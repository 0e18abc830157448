// What stands in for values that are not on this machine yet. A download is never offered without its size.
import type { JSX } from 'preact';
import type { Detail } from '../api/types';
import { inspection } from '../context';
import { Empty, Loading, ProblemNote } from '../ui/states';
import { FetchButton } from '../widgets/FetchButton';
import { TaskList } from '../widgets/TaskList';

/** Fills the stage in place of a view that needs the values. */
export function RemoteState({ detail }: { detail: Detail }): JSX.Element {
  const problem = inspection.remote.download.value?.problem;
  const sample = inspection.remote.sample.value?.value;
  if (inspection.values.value === 'fetching') {
    return (
      <Loading label="Fetching the values">
        <div class="jobs">
          <TaskList />
        </div>
        <FetchButton detail={detail} />
      </Loading>
    );
  }
  return (
    <Empty title="These values are not on this machine yet">
      {problem ? (
        <ProblemNote problem={problem} />
      ) : (
        <p>
          {detail.tensor ? 'Only this tensor is downloaded' : 'This view needs them all'}. What is fetched is kept for
          next time.
        </p>
      )}
      {sample && <p>Until then, the Inspector has figures from {sample.name}.</p>}
      <FetchButton detail={detail} primary />
    </Empty>
  );
}

function whereValuesAre({ node, tensor }: Detail, what: string): string {
  if (tensor?.indexOnly) {
    return 'Drawn from the index, in tiles. Fetch the values to zoom further.';
  }
  const isIndexed = !tensor && node.health.indexed === node.tensors;
  return isIndexed
    ? `Figures come from the index. Values are not on this machine yet: fetch one tensor, or ${what}.`
    : `Values are not on this machine yet. Select a tensor to fetch it alone, or fetch ${what}.`;
}

/** Stands above a view that can do without the values. */
export function RemoteStrip({ detail }: { detail: Detail }): JSX.Element {
  const problem = inspection.remote.download.value?.problem;
  const what = detail.node.kind === 'model' ? 'the whole model' : `all of ${detail.node.label}`;
  const text =
    inspection.values.value === 'fetching'
      ? `Fetching ${what}. Figures fill in as tensors arrive.`
      : whereValuesAre(detail, what);
  return (
    <div class="remote-strip">
      {problem ? <ProblemNote problem={problem} /> : <span class="muted">{text}</span>}
      <FetchButton detail={detail} />
    </div>
  );
}
