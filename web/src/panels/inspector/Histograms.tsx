import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Distribution, Histogram, Octaves } from '../../api/types';
import { inspection, type ViewParam } from '../../context';
import type { Subject } from '../../context/subject';
import { formatCount, formatPlural } from '../../ui/format';
import { Section } from '../../ui/Section';
import { Switch, type SwitchOption } from '../../ui/Switch';
import { Loading, ProblemState } from '../../ui/states';
import { showsChange } from '../../views/change';
import { BarChart } from './BarChart';
import { octaveChart, signedChart } from './bars';

/** A choice of two that the URL keeps. The first is the default. */
class Setting<T extends string> {
  private readonly param: ViewParam;

  constructor(
    key: string,
    private readonly label: string,
    private readonly options: readonly [SwitchOption<T>, SwitchOption<T>],
  ) {
    this.param = inspection.viewParam(key, 'model');
  }

  get value(): T {
    const [usual, other] = this.options;
    return this.param.value === other.value ? other.value : usual.value;
  }

  control(): JSX.Element {
    const choose = (value: T): void => this.param.set(value === this.options[0].value ? undefined : value);
    return <Switch label={this.label} options={this.options} value={this.value} onChange={choose} />;
  }
}

const span = new Setting('span', 'Span', [
  { value: 'core', label: 'Core', tip: 'The bulk of the values, without the far tails.' },
  { value: 'full', label: 'Full', tip: 'From the lowest value to the highest.' },
]);

const scale = new Setting('counts', 'Counts', [
  { value: 'linear', label: 'Linear', tip: 'Counts on a linear axis, which shows the shape of the bulk.' },
  { value: 'log', label: 'Log', tip: 'Counts on a log axis, which shows the tails down to single values.' },
]);

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

export const partialMark = <span class="mark warning">partial</span>;

interface Labelled {
  label: string;
  /** The selected value. */
  marked?: number | undefined;
}

function Signed({ histogram, label, marked }: Labelled & { histogram: Histogram }): JSX.Element {
  const { counts, below, above } = histogram;
  if (counts.length === 0) {
    return <p class="muted">There are no finite values to count.</p>;
  }
  const total = sum(counts) + below + above;
  return (
    <BarChart
      label={label}
      chart={signedChart(histogram, showsChange.value)}
      scale={scale.value}
      total={total}
      marked={marked}
    >
      {below + above === 0 ? (
        `All ${formatPlural(total, 'finite value')}`
      ) : (
        <>
          <span class="spacer">← {formatCount(below)} below</span>
          {formatCount(above)} above →
        </>
      )}
    </BarChart>
  );
}

export function Values({ distribution, ...labelled }: Labelled & { distribution: Distribution }): JSX.Element {
  return distribution.constant ? (
    <p class="muted">Every finite {showsChange.value ? 'Δ' : 'value'} is the same: see Min and Max.</p>
  ) : (
    <Signed histogram={distribution[span.value]} {...labelled} />
  );
}

/** The histogram of a tensor's signed values. */
export function ValuesSection({ model, detail, marked }: Subject & { marked: number | undefined }): JSX.Element {
  const { address } = detail.node;
  const { value, problem, retry } = useAnswer([address], (signal) => api.model(model.id).distribution(address, signal));
  const controls = (
    <>
      {span.control()}
      {scale.control()}
    </>
  );
  return (
    <Section title={showsChange.value ? 'Δ values' : 'Values'} aside={controls}>
      {value && <Values distribution={value} label="Histogram of values" marked={marked} />}
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {!value && !problem && <Loading label="Counting the values" />}
    </Section>
  );
}

interface MagnitudesProps {
  octaves: Octaves;
  isPartial: boolean;
  marked: number | undefined;
}

/** The histogram of magnitudes, by powers of two. */
export function MagnitudesSection({ octaves, isPartial, marked }: MagnitudesProps): JSX.Element | null {
  const counted = sum(octaves.counts);
  if (counted === 0) {
    return null;
  }
  const total = counted + octaves.smaller + octaves.zero;
  return (
    <Section
      title={showsChange.value ? 'Δ magnitudes' : 'Magnitudes'}
      aside={isPartial ? partialMark : scale.control()}
    >
      <BarChart
        label="Histogram of magnitudes"
        chart={octaveChart(octaves)}
        scale={scale.value}
        total={total}
        marked={marked}
      >
        {showsChange.value ? '|Δ|' : '|value|'}, one bar for each power of two
      </BarChart>
    </Section>
  );
}
