import type { JSX } from 'preact';
import type { Asked } from '../../api/answer';
import type { Detail, Fact, Scalar } from '../../api/types';
import { CommandButton } from '../../commands/CommandButton';
import { Breadcrumb } from '../../frame/Breadcrumb';
import { Facts, References } from '../../ui/Facts';
import { Section } from '../../ui/Section';
import { Loading, ProblemState } from '../../ui/states';

function Bits({ fields }: { fields: readonly Fact[] }): JSX.Element {
  return (
    <dl class="bits">
      {fields.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="mono">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Value({ scalar, detail }: { scalar: Scalar; detail: Detail }): JSX.Element {
  const stored = [
    { label: 'Exact value', value: scalar.exact },
    { label: 'Bits', value: scalar.hex },
  ];
  return (
    <>
      <output class="scalar-value mono" data-tip="The shortest decimal that identifies the stored value.">
        {scalar.text}
      </output>
      <Bits fields={scalar.bitFields} />
      <Facts facts={stored.filter(({ value }) => value !== '')} copyable />
      <References of={scalar} />
      <Facts facts={scalar.facts} />
      <Breadcrumb label="Chain back to the model" detail={detail} index={scalar.index} />
    </>
  );
}

/** The Scalar Inspector: one value exactly, and the way from it back to the model. */
export function ScalarSection({ asked, detail }: { asked: Asked<Scalar>; detail: Detail }): JSX.Element {
  const { value, problem, retry } = asked;
  return (
    <Section title="Scalar" aside={<CommandButton id="go.leaveCell" icon="close" />}>
      {value && <Value scalar={value} detail={detail} />}
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {!value && !problem && <Loading label="Reading the value" />}
    </Section>
  );
}
