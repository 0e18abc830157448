import type { JSX } from 'preact';
import { useAnswer } from '../../../api/answer';
import { LinksApi } from '../../../api/links';
import type { TokenUse } from '../../../api/types';
import type { Subject } from '../../../context/subject';
import { selectToken, token, tokenTexts } from '../../../runtime/state';
import { visibleToken } from '../../../runtime/tokens';
import { formatCount, formatPlural } from '../../../ui/format';
import { Section } from '../../../ui/Section';
import { ProblemNote } from '../../../ui/states';
import { describeLoad, formatGate } from '../../../views/routing/load';
import { span } from '../../../views/routing/settings';
import { ChoiceSwitch } from '../../../widgets/ChoiceSwitch';

const IN_EXPERT = /^\/(.*\/)?expert\/\d+(?=\/|$)/;

function Chip({ use: { text, count, of, weight } }: { use: TokenUse }): JSX.Element {
  const position = tokenTexts.value.indexOf(text);
  return (
    <button
      type="button"
      aria-pressed={tokenTexts.value[token.value ?? -1] === text}
      data-tip={`${formatCount(count)} of the ${formatPlural(of, 'time')} that it was routed, with a mean gate weight of ${formatGate(weight)}`}
      onClick={() => position >= 0 && selectToken(position)}
    >
      {visibleToken(text)}
      {count > 1 && <span class="muted"> ×{formatCount(count)}</span>}
    </button>
  );
}

/** The load of the expert that the selection lies in, and the tokens that went to it. */
export function ExpertSection({ model, detail: { node } }: Subject): JSX.Element | null {
  const expert = model.run && IN_EXPERT.exec(node.address)?.[0];
  const request = { span: span.value };
  const { value, problem } = useAnswer(
    [model.id, expert, request.span],
    expert ? (signal) => new LinksApi(model.id).expert(node.address, request, signal) : undefined,
  );
  if (!problem && !value?.label) {
    return null;
  }
  return (
    <Section title="Routing" aside={<ChoiceSwitch choice={span} />}>
      {problem && <ProblemNote problem={problem} />}
      {value && (
        <>
          <div>
            <p class="run-channel">
              {value.label} <span class="muted">in {formatPlural(value.steps, 'step')}</span>
            </p>
            {describeLoad(value.load, value.routed, value.even).map((line) => (
              <p key={line}>{line}</p>
            ))}
          </div>
          <div class="token-chips">
            {value.tokens.map((use, place) => (
              <Chip key={place} use={use} />
            ))}
          </div>
          {value.kinds > value.tokens.length && (
            <p class="faint">The most frequent of {formatCount(value.kinds)} different tokens</p>
          )}
        </>
      )}
    </Section>
  );
}
