import './quantisation.css';
import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { fetchQuantisation } from '../../api/quantisation';
import { CommandTextButton } from '../../commands/CommandButton';
import { inspection } from '../../context';
import { selectedMatrix } from '../../context/matrix';
import type { Subject } from '../../context/subject';
import { Section } from '../../ui/Section';
import { ProblemNote } from '../../ui/states';
import { hasQuantisation } from './actions';
import { figureOf, HeatmapButtons, ScalesSentence } from './parts';

function Summary({ model, detail: { node } }: Subject): JSX.Element {
  const query = { node: node.address, matrix: selectedMatrix() };
  const { value, problem } = useAnswer([model.id, query.node, query.matrix], (signal) =>
    fetchQuantisation(model.id, query, signal),
  );
  const text = (name: string) => figureOf(value?.figures ?? [], name)?.text;
  return (
    <Section title="Quantisation">
      {problem && <ProblemNote problem={problem} />}
      {value?.types.map(({ type }) => (
        <p key={type} class="quantisation-sentence">
          {value.side} stores it as {type}, in {text('bits_per_weight')} bits for each weight. The error is{' '}
          {value.scales.length > 0
            ? `${text('stored_relf')} as stored and ${text('relf')} with channel scales undone`
            : text('relf')}
          , and {text('collapsed')} of the weights collapsed to zero.
        </p>
      ))}
      {value?.scales.map((scales) => (
        <ScalesSentence key={scales.side} {...scales} isOnlySide={value.scales.length === 1} />
      ))}
      <div class="quantisation-actions">
        <CommandTextButton command="quantisation.show" label="Details" />
        <HeatmapButtons />
      </div>
    </Section>
  );
}

/** What quantisation did to one tensor of a comparison, in words. */
export function QuantisationSection(subject: Subject): JSX.Element | null {
  const { detail } = subject;
  return detail.tensor && hasQuantisation(detail) && inspection.values.value === 'ready' ? (
    <Summary {...subject} />
  ) : null;
}
