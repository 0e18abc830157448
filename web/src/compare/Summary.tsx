// The head of a comparison's views: which two models, and what happened between them.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Comparison, Model } from '../api/types';
import { describeCommand, runCommand } from '../commands';
import { CommandButton } from '../commands/CommandButton';
import { inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { formatCount, formatPlural } from '../ui/format';
import { Meter } from '../ui/Meter';
import { ExplainButton } from './Explain';
import type { Side } from './pair';
import { Tallies } from './Tallies';

const SENTENCES_AT_FIRST = 4;

/** The engine writes a tensor by its path. */
const TENSOR_PATH = /((?:[\w-]+\.)+(?:weight|bias)\b)/;

function SideName({ side, comparison }: { side: Side; comparison: Comparison }): JSX.Element {
  const { label, detail, ref } = comparison[side];
  return (
    <button
      type="button"
      class="pair-side"
      data-tip={`${ref}\n${describeCommand(`compare.${side}`)}`}
      onClick={() => runCommand(`compare.${side}`)}
    >
      <span class="side-letter">{side.toUpperCase()}</span>
      <strong class="clipped">{label}</strong>
      <span class="clipped faint">{detail}</span>
    </button>
  );
}

export function SideNames({ comparison }: { comparison: Comparison }): JSX.Element {
  return (
    <div class="pair-sides">
      <SideName side="a" comparison={comparison} />
      <CommandButton id="compare.swap" icon="swap" />
      <SideName side="b" comparison={comparison} />
      <span class="spacer" />
      <CommandButton id="export.report" icon="download" />
    </div>
  );
}

export function Counts({ comparison: { counts, verdicts } }: { comparison: Comparison }): JSX.Element {
  return (
    <div class="pair-counts">
      <Tallies label="Headers" field="diff.status" tallies={counts} />
      {verdicts.length > 0 && <Tallies label="Verdicts" field="diff.verdict" tallies={verdicts} />}
    </div>
  );
}

function Sentence({ text }: { text: string }): JSX.Element {
  const linkTo = (path: string) => (
    <button type="button" class="story-link link" onClick={() => inspection.select(path)}>
      {path}
    </button>
  );
  return <>{text.split(TENSOR_PATH).map((piece, place) => (place % 2 === 1 ? linkTo(piece) : piece))}</>;
}

/** A long story is folded, so that the map stays in sight. */
function Sentences({ sentences }: { sentences: readonly string[] }): JSX.Element {
  const [isUnfolded, setUnfolded] = useState(false);
  const isLong = sentences.length > SENTENCES_AT_FIRST + 1;
  const shown = isLong && !isUnfolded ? sentences.slice(0, SENTENCES_AT_FIRST) : sentences;
  return (
    <ul class="muted">
      {shown.map((sentence) => (
        <li key={sentence}>
          <Sentence text={sentence} />
        </li>
      ))}
      {isLong && (
        <li>
          <button
            type="button"
            class="story-fold link"
            aria-expanded={isUnfolded}
            onClick={() => setUnfolded(!isUnfolded)}
          >
            {isUnfolded ? 'Show less' : `${sentences.length - shown.length} more findings`}
          </button>
        </li>
      )}
    </ul>
  );
}

/** The sentences on the whole pair, and what would still sharpen them. */
export function Story({ model, comparison }: { model: Model; comparison: Comparison }): JSX.Element {
  const { story, unrelated, measured, comparable, unexplained, proposals, grownVocabulary, mapping } = comparison;
  const [lead, ...rest] = story;
  const offersRows = grownVocabulary && !mapping.sharedRows && !unrelated;
  return (
    <section class="story" aria-label="What happened">
      <p class={unrelated ? 'story-lead warning' : 'story-lead'}>
        <Sentence text={lead ?? unrelated} />
      </p>
      <Sentences sentences={rest} />
      <div class="story-actions">
        {measured < comparable && (
          <span class="story-progress muted number" role="status">
            <Meter share={measured / comparable} />
            {formatCount(measured)} of {formatPlural(comparable, 'tensor')} compared
          </span>
        )}
        {unexplained > 0 && !unrelated && (
          <ExplainButton node={model.root} label={`Explain ${formatPlural(unexplained, 'provisional verdict')}`} />
        )}
        {model.quantised && !unrelated && (
          <button type="button" class="button" onClick={() => runCommand('quantisation.show')}>
            Show the error by group
          </button>
        )}
        {proposals.length > 0 && (
          <button type="button" class="button" onClick={() => runCommand('compare.alignment')}>
            Review {formatPlural(proposals.length, 'proposal')}
          </button>
        )}
        {offersRows && !isReadOnly.value && (
          <button type="button" class="button" onClick={() => runCommand('mapping.rows')}>
            Compare the shared rows
          </button>
        )}
      </div>
    </section>
  );
}
