import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Figure } from '../api/types';
import { engine } from '../context';
import { metricTip } from '../ui/Tooltip';

const alarming = new Set(['nan_count', 'inf_count', 'new_nonfinite']);

/** Taken of a change, these only repeat a figure of the pair. Its kurtosis is 1 ÷ the participation. */
const toldByPair = new Set([
  'absmax',
  'mean',
  'mean_abs',
  'rms',
  'kurtosis',
  'sparsity',
  'zero_count',
  'nan_count',
  'inf_count',
]);

export function isAlarming({ id, value }: Figure): boolean {
  return alarming.has(id) && Boolean(value);
}

interface FigureListProps {
  figures: readonly Figure[];
  /** More figures for the tips to quote. */
  beside?: readonly Figure[];
}

/** Figures under the headings that the table of metrics gives them. The one under the pointer lights its companion. */
export function FigureList({ figures, beside = [] }: FigureListProps): JSX.Element {
  const [companion, setCompanion] = useState('');
  const metrics = engine.metrics.value;
  const isChange = figures.some(({ id }) => metrics.get(id)?.ofPair);
  const known = figures.flatMap((figure) => {
    const metric = metrics.get(figure.id);
    if (!metric || (isChange && toldByPair.has(figure.id))) {
      return [];
    }
    const isOfDelta = isChange && !metric.ofPair && metric.cost === 'index';
    return [{ figure, metric, group: isOfDelta ? 'Of Δ itself' : metric.group }];
  });
  const groups = [...new Set(known.map(({ group }) => group))];
  return (
    <>
      {groups.map((group) => (
        <div class="figures" key={group} data-tips-beside>
          <h3 class="heading">{group}</h3>
          <dl onPointerLeave={() => setCompanion('')} onFocusOut={() => setCompanion('')}>
            {known
              .filter((each) => each.group === group)
              .map(({ figure, metric }) => (
                <div
                  key={figure.id}
                  class={figure.id === companion ? 'companion' : undefined}
                  data-figure={figure.id}
                  onPointerEnter={() => setCompanion(metric.companion)}
                  onFocusIn={() => setCompanion(metric.companion)}
                  {...metricTip(metric, metrics, [...figures, ...beside])}
                >
                  <dt>{metric.label}</dt>
                  <dd class={isAlarming(figure) ? 'number warning' : 'number'}>{figure.text}</dd>
                </div>
              ))}
          </dl>
        </div>
      ))}
    </>
  );
}
