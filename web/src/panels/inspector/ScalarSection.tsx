import type { JSX } from 'preact';
import type { Asked } from '../../api/answer';
import type { Detail, Fact, Scalar, Term } from '../../api/types';
import { CommandButton } from '../../commands/CommandButton';
import { sidesOfScalar } from '../../context/change';
import { Facts, References } from '../../ui/Facts';
import { Section } from '../../ui/Section';
import { Loading, ProblemState } from '../../ui/states';
import { Positions } from '../../views/attention/Positions';
import { Breadcrumb } from '../../widgets/Breadcrumb';
import { ChangeTerms } from './ChangeTerms';
import { TokenLine } from './TokenLine';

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

function TermCell({ term }: { term: Term }): JSX.Element {
  return (
    <div class="term">
      <dt>{term.label}</dt>
      <dd class="mono">{term.text}</dd>
      {term.bits && <dd class="mono faint">{term.bits}</dd>}
    </div>
  );
}

/** The stored numbers side by side with the value that they make. */
function Terms({ scalar }: { scalar: Scalar }): JSX.Element {
  return (
    <>
      <dl class="terms">
        {[...scalar.terms, { label: 'value', text: scalar.text, bits: '' }].map((term) => (
          <TermCell key={term.label} term={term} />
        ))}
      </dl>
      {scalar.formula && <p class="formula muted">value = {scalar.formula}</p>}
    </>
  );
}

function Value({ scalar, detail }: { scalar: Scalar; detail: Detail }): JSX.Element {
  const stored = [
    { label: 'Exact value', value: scalar.exact },
    { label: 'Bits', value: scalar.hex },
  ];
  const sides = sidesOfScalar(scalar);
  return (
    <>
      {sides ? (
        <ChangeTerms scalar={scalar} sides={sides} />
      ) : (
        <output class="scalar-value mono" data-tip="The shortest decimal that identifies the value.">
          {scalar.text}
        </output>
      )}
      {scalar.masked && (
        <p>
          <span class="mark warning">masked</span> <span class="muted">The query may not attend to this key.</span>
        </p>
      )}
      <Positions scalar={scalar} />
      {scalar.token && <TokenLine token={scalar.token} />}
      {scalar.bitFields.length > 0 && <Bits fields={scalar.bitFields} />}
      {!sides && scalar.terms.length > 0 && <Terms scalar={scalar} />}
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
