import './run.css';
import type { JSX } from 'preact';
import { useAnswer } from '../../../api/answer';
import { LinksApi } from '../../../api/links';
import type { CaptureFigure, ModuleRun } from '../../../api/types';
import { inspection } from '../../../context';
import { expressionOf } from '../../../context/spot';
import type { Subject } from '../../../context/subject';
import { showView } from '../../../shell/activeView';
import { formatCount, formatValue } from '../../../ui/format';
import { Section } from '../../../ui/Section';
import { ProblemNote } from '../../../ui/states';
import { along } from '../../../views/course/settings';

const RATIO_TIP =
  'The gradient’s RMS over that of the checkpoint’s weight. Times the learning rate, it is how far plain SGD moves it.';

/** Above this, every float32 is a whole number, and its digits say nothing. */
const LARGEST_SPELT_OUT = 2 ** 23;

/** A whole number may be a token's id, so it keeps its digits. */
function figureText(value: number | undefined): string {
  if (value === undefined) {
    return '–';
  }
  return Number.isInteger(value) && value <= LARGEST_SPELT_OUT ? formatCount(value) : formatValue(value);
}

function Row({ capture, isSelected }: { capture: CaptureFigure; isSelected: boolean }): JSX.Element {
  const { address, label, rms, absmax, nan, inf, ratio } = capture;
  const faults = [nan > 0 && `${formatCount(nan)} NaN`, inf > 0 && `${formatCount(inf)} Inf`].filter(Boolean);
  return (
    <>
      <tr aria-current={isSelected}>
        <th scope="row">
          <button type="button" class="link" onClick={() => inspection.select(address)}>
            {label}
          </button>
        </th>
        <td>{figureText(rms)}</td>
        <td>{figureText(absmax)}</td>
      </tr>
      {faults.length > 0 && (
        <tr class="run-remark error">
          <td colSpan={3}>{faults.join(', ')}</td>
        </tr>
      )}
      {ratio !== undefined && (
        <tr class="run-remark" data-tip={RATIO_TIP}>
          <td class="muted">gradient ÷ weight</td>
          <td>{formatValue(ratio)}</td>
          <td />
        </tr>
      )}
    </>
  );
}

function Captures({ module, selected }: { module: ModuleRun; selected: string }): JSX.Element {
  return (
    <>
      <p class="muted run-module">
        {module.name && <span class="mono">{module.name}</span>} {module.class}
      </p>
      <table class="run-table">
        <thead>
          <tr>
            <td />
            <th scope="col">RMS</th>
            <th scope="col">Abs max</th>
          </tr>
        </thead>
        <tbody>
          {module.captures.map((capture) => (
            <Row key={capture.address} capture={capture} isSelected={capture.address === selected} />
          ))}
        </tbody>
      </table>
      {module.captures.every(({ nan, inf }) => nan + inf === 0) && <p class="faint">No NaN or Inf</p>}
      {module.weights.length > 0 && (
        <p class="run-weights">
          <span class="muted">Weights</span>
          {module.weights.map(({ address, label }) => (
            <button key={address} type="button" class="link" onClick={() => inspection.select(address)}>
              {label}
            </button>
          ))}
        </p>
      )}
    </>
  );
}

function showCourse(): void {
  along.set('steps');
  showView('profile');
}

/** What the open step recorded of the module that the selection belongs to. */
export function ModuleSection({ model, detail: { node } }: Subject): JSX.Element | null {
  const applies = model.run && expressionOf(node.address) === undefined;
  const { value, problem } = useAnswer(
    [model.id, node.address],
    applies ? (signal) => new LinksApi(model.id).module(node.address, signal) : undefined,
  );
  if (!model.run || (!problem && !value?.captures.length)) {
    return null;
  }
  const aside = model.run.steps.length > 1 && (
    <button type="button" class="link" data-tip="Profile it over the steps of the run" onClick={showCourse}>
      Over steps
    </button>
  );
  return (
    <Section title="Runtime" aside={aside}>
      {problem && <ProblemNote problem={problem} />}
      {value && <Captures module={value} selected={node.address} />}
    </Section>
  );
}
