import type { JSX } from 'preact';
import { stepFocus } from '../ui/stepping';
import { Code } from './Code';

interface Example {
  text: string;
  /** What a query is for. A question in English has none. */
  purpose?: string;
}

export const filterExamples: Example[] = [
  { text: 'layer.type == "attention" and tensor.absmax > 10', purpose: 'large values in attention' },
  { text: 'layer.index in 0..3 and tensor.rank == 2', purpose: 'the first layers’ matrices' },
  { text: 'tensor.name like "*norm*"', purpose: 'by name' },
  { text: 'top 10 by tensor.kurtosis', purpose: 'the heaviest tails' },
];

export const questionExamples: Example[] = [
  { text: 'which attention weights have outliers' },
  { text: 'ten largest tensors' },
  { text: 'any NaNs in layers 10 to 20' },
];

/** Queries that show each kind of result, over a tensor that the model really has. */
export function consoleExamples(name: string | undefined): Example[] {
  const general = [
    ...filterExamples.slice(0, 1),
    { text: 'top 10 by tensor.kurtosis | select name, kurtosis, absmax / rms as peak', purpose: 'rank and compute' },
    { text: 'group by layer.type select count(), sum(tensor.bytes), max(tensor.absmax)', purpose: 'sum up' },
  ];
  const tensor = `model[${JSON.stringify(name)}]`;
  const particular = [
    { text: `${tensor}.largest(10)`, purpose: 'find values' },
    { text: `${tensor}[0:64].T @ ${tensor}[0:64]`, purpose: 'view an expression' },
  ];
  return name === undefined ? general : [...general, ...particular];
}

export function Examples(props: { examples: readonly Example[]; onChoose: (text: string) => void }): JSX.Element {
  return (
    <nav class="examples" aria-label="Examples" onKeyDown={stepFocus}>
      {props.examples.map(({ text, purpose }) => (
        <button key={text} type="button" class="item" data-item onClick={() => props.onChoose(text)}>
          <span class="clipped spacer">{purpose ? <Code text={text} /> : text}</span>
          <span class="faint">{purpose}</span>
        </button>
      ))}
    </nav>
  );
}
