// What stands above the table of matches. Each is left out while it is empty.
import type { JSX } from 'preact';
import type { Difference, Override, ProposedMatch } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { addOverrides, removeOverride } from '../../compare/mapping';
import { attempt } from '../../context/attempt';
import { isReadOnly } from '../../context/readOnly';
import { formatCount, formatSentence } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { Section } from '../../ui/Section';

const MOST_LISTED = 200;

function Count({ of }: { of: readonly unknown[] }): JSX.Element {
  const shown = of.length > MOST_LISTED ? `${MOST_LISTED} of ` : '';
  return <span class="faint number">{shown + formatCount(of.length)}</span>;
}

function Names({ override: { a, b, transpose } }: { override: Override }): JSX.Element {
  return (
    <span class="mono">
      {a && b ? `${a} → ${b}` : a || b} {!(a && b) && <span class="mark muted">left unmatched in {a ? 'A' : 'B'}</span>}
      {transpose && <span class="mark muted">transposed</span>}
    </span>
  );
}

export function Proposals({ proposals }: { proposals: readonly ProposedMatch[] }): JSX.Element | null {
  if (proposals.length === 0) {
    return null;
  }
  const aside = (
    <>
      <Count of={proposals} />
      <CommandTextButton command="mapping.accept" label="Accept all" />
    </>
  );
  return (
    <Section title="Proposed matches" aside={aside}>
      <p class="muted">
        These are doubtful, so none is used
        {isReadOnly.value ? ', and a read-only server accepts none.' : ' until you accept it.'}
      </p>
      <ul class="alignment-list">
        {proposals.slice(0, MOST_LISTED).map(({ override, reason }) => (
          <li key={`${override.a} ${override.b}`}>
            <div class="spacer">
              <Names override={override} />
              <p class="faint">{formatSentence(reason)}</p>
            </div>
            {!isReadOnly.value && (
              <button type="button" class="button" onClick={() => attempt(addOverrides([override]))}>
                Accept
              </button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Overrides({ overrides }: { overrides: readonly Override[] }): JSX.Element | null {
  if (overrides.length === 0) {
    return null;
  }
  return (
    <Section title="Your mapping" aside={<Count of={overrides} />}>
      <ul class="alignment-list">
        {overrides.slice(0, MOST_LISTED).map((override) => (
          <li key={`${override.a} ${override.b}`}>
            <div class="spacer">
              <Names override={override} />
            </div>
            {!isReadOnly.value && (
              <IconButton
                icon="delete"
                label="Remove this override"
                onClick={() => attempt(removeOverride(override))}
              />
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Differences(props: { title: string; differences: readonly Difference[] }): JSX.Element | null {
  const { title, differences } = props;
  if (differences.length === 0) {
    return null;
  }
  const cellOf = (text: string | undefined) =>
    text === undefined ? (
      <td class="faint">absent</td>
    ) : (
      <td class="mono">
        <div>{text}</div>
      </td>
    );
  return (
    <Section title={title} aside={<Count of={differences} />}>
      <div class="alignment-list">
        <table class="differences">
          <thead>
            <tr>
              <th>Key</th>
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {differences.slice(0, MOST_LISTED).map(({ key, a, b }) => (
              <tr key={key}>
                <td class="muted">{key}</td>
                {cellOf(a)}
                {cellOf(b)}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
