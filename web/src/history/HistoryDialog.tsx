import './history.css';
import type { JSX } from 'preact';
import type { HistoryQuery } from '../api/history';
import type { Fact, Model, Revision, SourceHistory } from '../api/types';
import { inspection } from '../context';
import { attempt } from '../context/attempt';
import { Dialog } from '../ui/Dialog';
import { Facts } from '../ui/Facts';
import { formatBytes } from '../ui/format';
import { IconButton } from '../ui/Icon';
import { Loading, ProblemNote, ProblemState } from '../ui/states';
import { stepFocus } from '../ui/stepping';
import { describeChoice, RevisionLine } from './RevisionLine';
import { compareRevision, historyDialog, useHistory } from './revisions';
import { StaleCard } from './StaleNotes';

const groups: { title: string; kinds: Revision['kind'][] }[] = [
  { title: 'Base, branches and tags', kinds: ['base', 'branch', 'tag'] },
  { title: 'Pull requests', kinds: ['pull request'] },
  { title: 'Commits', kinds: ['commit'] },
];

function close(): void {
  historyDialog.value = undefined;
}

function leaveFor(move: Promise<void>): void {
  close();
  attempt(move);
}

function RevisionRow({ revision }: { revision: Revision }): JSX.Element {
  const isPin = revision.b === '';
  return (
    <div class="bar-group revision">
      <button
        type="button"
        class="item"
        data-item
        data-tip={describeChoice(revision)}
        aria-disabled={isPin}
        onClick={() => isPin || leaveFor(compareRevision(revision))}
      >
        <RevisionLine revision={revision} />
      </button>
      <IconButton icon="model" label="Open this revision" onClick={() => leaveFor(inspection.open(revision.ref))} />
    </div>
  );
}

function factsOf({ pin, branch }: SourceHistory): Fact[] {
  const facts = [
    { label: 'Commit', value: pin.commit ?? '' },
    { label: 'Branch', value: branch },
    { label: 'Content', value: pin.content ?? '' },
  ];
  return facts.filter(({ value }) => value !== '');
}

function whyNoCommit({ system, unhashed }: SourceHistory): string {
  if (system === '') {
    return 'These weights are not in a commit on the Hub, in git or in Lob, so only their content pins them.';
  }
  return unhashed > 0
    ? 'The files were written after git last saw them. Their hash will tell whether they are still the commit’s.'
    : 'The files differ from the commit that is checked out.';
}

/** A button for a cost, which says so while it is being paid. */
function Consent(props: { to: keyof HistoryQuery; label: string; waiting: string }): JSX.Element {
  const query = historyDialog.value;
  const agree = (): void => {
    historyDialog.value = query && { ...query, [props.to]: true };
  };
  return (
    <button type="button" class="button" disabled={query?.[props.to]} onClick={agree}>
      {query?.[props.to] ? props.waiting : props.label}
    </button>
  );
}

function Source({ source }: { source: SourceHistory }): JSX.Element {
  const { label, system, pin, unhashed, unasked, revisions, more, stale, problem } = source;
  return (
    <section aria-label={label}>
      <h3>
        <span class="clipped">{label}</span>
        {system && <span class="mark muted">{system}</span>}
      </h3>
      <Facts facts={factsOf(source)} copyable />
      {!pin.commit && <p class="muted">{whyNoCommit(source)}</p>}
      {stale && <StaleCard note={stale} />}
      {problem && <ProblemNote problem={problem} />}
      {unhashed > 0 && !problem && stale?.kind !== 'changed' && (
        <Consent to="hash" label={`Hash the weights (reads ${formatBytes(unhashed)})`} waiting="Hashing…" />
      )}
      {unasked && (
        <Consent to="ask" label="Ask the Hub for newer commits and pull requests" waiting="Asking the Hub…" />
      )}
      {groups.map(({ title, kinds }) => {
        const listed = revisions.filter(({ kind }) => kinds.includes(kind));
        return (
          listed.length > 0 && (
            <div key={title} class="revisions">
              <h4 class="heading">{title}</h4>
              {listed.map((revision) => (
                <RevisionRow key={`${revision.kind} ${revision.ref}`} revision={revision} />
              ))}
            </div>
          )
        );
      })}
      {more && <p class="faint">An older commit opens by its hash, after the @ of the reference.</p>}
    </section>
  );
}

function Sources({ model, query }: { model: Model; query: HistoryQuery }): JSX.Element {
  const { value, problem, retry } = useHistory(model, query);
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!value) {
    return <Loading label={query.ask ? 'Looking for newer commits' : 'Reading the history'} />;
  }
  return (
    <div class="history-sources" role="toolbar" aria-orientation="vertical" tabIndex={-1} onKeyDown={stepFocus}>
      {value.sources.map((source, place) => (
        <Source key={place} source={source} />
      ))}
    </div>
  );
}

/** The pin of each checkpoint of the model, and the revisions that it can be compared with. */
export function HistoryDialog(): JSX.Element | undefined {
  const model = inspection.model.value;
  const query = historyDialog.value;
  return (
    model &&
    query && (
      <Dialog label="History" class="history" onClose={close}>
        <header>
          <h2>History</h2>
          <span class="spacer faint">Choose a revision to compare the model with it.</span>
          <IconButton icon="close" label="Close" onClick={close} />
        </header>
        <Sources model={model} query={query} />
      </Dialog>
    )
  );
}
