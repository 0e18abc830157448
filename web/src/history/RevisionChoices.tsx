import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Model, Revision } from '../api/types';
import { attempt } from '../context/attempt';
import { Icon } from '../ui/Icon';
import { ProblemNote } from '../ui/states';
import { describeChoice, RevisionLine } from './RevisionLine';
import { free, sidesOf, useHistory } from './revisions';

/** The History dialog has the rest. */
const mostOfAKind = 5;

interface RevisionChoicesProps {
  model: Model;
  /** Takes the two references to compare, the older first. */
  onChoose: (a: string, b: string) => void;
}

function firstOfEachKind(revisions: Revision[]): Revision[] {
  const others = revisions.filter(({ b }) => b !== '');
  return others.filter(
    (revision) => others.filter(({ kind }) => kind === revision.kind).indexOf(revision) < mostOfAKind,
  );
}

/** Other revisions of a model, as rows of a list. It is empty for a model that has no history. */
export function RevisionChoices({ model, onChoose }: RevisionChoicesProps): JSX.Element | null {
  const [query, setQuery] = useState(free);
  const sources = useHistory(model, query).value?.sources.filter(({ system }) => system !== '') ?? [];
  const revisions = sources.flatMap((source) => firstOfEachKind(source.revisions));
  const problem = sources.find((source) => source.problem)?.problem;
  const isUnasked = sources.some(({ unasked }) => unasked);
  if (revisions.length === 0 && !isUnasked && !problem) {
    return null;
  }
  return (
    <>
      <h2 class="heading">Other revisions</h2>
      {problem && <ProblemNote problem={problem} />}
      {isUnasked && (
        <button type="button" class="item" data-item onClick={() => setQuery({ ...free, ask: true })}>
          <Icon name="download" />
          {query.ask ? 'Asking the Hub…' : 'List its commits, branches and pull requests on the Hub'}
        </button>
      )}
      {revisions.map((revision) => (
        <button
          key={`${revision.kind} ${revision.ref}`}
          type="button"
          class="item"
          data-item
          data-tip={describeChoice(revision)}
          onClick={() => attempt(sidesOf(revision).then(([a, b]) => onChoose(a, b)))}
        >
          <RevisionLine revision={revision} />
        </button>
      ))}
    </>
  );
}
