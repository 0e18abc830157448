import type { JSX } from 'preact';
import type { Figures, Match, MatchSide, Node } from '../api/types';
import { CommandButton } from '../commands/CommandButton';
import { inspection } from '../context';
import { Breakable } from '../ui/Facts';
import { formatSentence, formatShape } from '../ui/format';
import { Section } from '../ui/Section';
import { ExplainButton } from './Explain';
import { StatusMark, VerdictMark } from './marks';

function SideLine({ letter, side }: { letter: string; side: MatchSide | undefined }): JSX.Element {
  if (!side) {
    return (
      <p class="match-side">
        <span class="side-letter">{letter}</span>
        <span class="faint">has no such tensor</span>
      </p>
    );
  }
  const { names, dtype, shape, reference } = side;
  return (
    <button
      type="button"
      class="match-side"
      data-tip={`Show the values in ${letter}`}
      disabled={reference === ''}
      onClick={() => inspection.select(reference)}
    >
      <span class="side-letter">{letter}</span>
      <span class="mono">
        <Breakable text={describeNames(names)} />
      </span>
      <span class="faint number">
        {dtype} {formatShape(shape)}
      </span>
    </button>
  );
}

/** Hundreds of experts may have been joined into one tensor. */
export function describeNames(names: readonly string[]): string {
  return names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(' + ');
}

function Headline({ figures }: { figures: Figures | undefined }): JSX.Element | null {
  const [relf, participation] = ['relf', 'participation'].map((id) => figures?.figures.find((each) => each.id === id));
  if (!relf || !participation || relf.value === 0) {
    return null;
  }
  return (
    <p class="match-headline number">
      <strong>{relf.text}</strong> <span class="muted">relative change,</span> <strong>{participation.text}</strong>{' '}
      <span class="muted">participation</span>
    </p>
  );
}

/** What happened to a tensor of a comparison, and how its two sides were matched. */
export function MatchSections(props: { node: Node; match: Match; figures: Figures | undefined }): JSX.Element {
  const { node, match, figures } = props;
  const { verdict } = match;
  return (
    <>
      {verdict && (
        <Section title="Verdict" aside={<VerdictMark verdict={verdict} />}>
          <Headline figures={figures} />
          <p>{verdict.evidence}</p>
          {verdict.provisional && !node.health.explained && (
            <div class="analysis-offer">
              <p class="muted spacer">It is provisional until the costly tests have run.</p>
              <ExplainButton node={node} label="Explain" />
            </div>
          )}
        </Section>
      )}
      <Section
        title="Match"
        aside={
          <>
            <StatusMark match={match} />
            {node.kind === 'tensor' && <CommandButton id="mapping.match" icon="edit" />}
          </>
        }
      >
        <SideLine letter="A" side={match.a} />
        <SideLine letter="B" side={match.b} />
        {match.how && <p class="muted">{formatSentence(match.how)}</p>}
      </Section>
    </>
  );
}
