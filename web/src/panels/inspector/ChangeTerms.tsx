import type { JSX } from 'preact';
import type { Fact, Scalar, Term } from '../../api/types';
import { directionOf, type ScalarSides, withSign } from '../../context/change';
import { Facts } from '../../ui/Facts';
import { formatRatio } from '../../ui/format';
import { areAlike, stepsBetween } from './steps';

/** A side's bits, with those marked that the other side does not have. */
function Bits({ bits, other }: { bits: string; other: string }): JSX.Element {
  const isComparable = areAlike(bits, other);
  return (
    <dd class="change-bits mono">
      {[...bits].map((bit, place) => (isComparable && bit !== other[place] ? <mark key={place}>{bit}</mark> : bit))}
    </dd>
  );
}

function Side({ term, other }: { term: Term; other: Term }): JSX.Element {
  return (
    <div class="change-side">
      <dt>{term.label}</dt>
      <dd class="mono">{term.text}</dd>
      {term.bits && <Bits bits={term.bits} other={other.bits} />}
    </div>
  );
}

function factsOf({ a, b }: ScalarSides, change: number): Fact[] {
  const [before, after] = [Number(a.text), Number(b.text)];
  if (!Number.isFinite(before)) {
    return [{ label: 'Change', value: `none to measure: A is ${a.text}` }];
  }
  if (!Number.isFinite(after)) {
    return [{ label: 'Change', value: `became ${b.text} in B` }];
  }
  if (change === 0) {
    return [{ label: 'Change', value: a.text === b.text ? 'none' : 'none in value' }];
  }
  const steps = stepsBetween(a.bits, b.bits);
  const apart = steps === undefined ? '' : `${steps.toLocaleString('en-US')} of the stored type`;
  const facts = [
    { label: 'Δ ÷ |A|', value: before === 0 ? 'undefined: A is zero' : formatRatio(change / Math.abs(before)) },
    { label: 'Steps', value: apart },
  ];
  return facts.filter(({ value }) => value !== '');
}

/** One value of a comparison: its change, and what each side stores. */
export function ChangeTerms({ scalar, sides }: { scalar: Scalar; sides: ScalarSides }): JSX.Element {
  return (
    <>
      <output class="scalar-value mono" data-tip="Δ = B − A, rounded once to F32.">
        <span class="muted">Δ</span> <span class={directionOf(scalar.text)}>{withSign(scalar.text)}</span>
      </output>
      <dl class="change-sides">
        <Side term={sides.a} other={sides.b} />
        <Side term={sides.b} other={sides.a} />
      </dl>
      <Facts facts={factsOf(sides, Number(scalar.text))} />
    </>
  );
}
