import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Figure } from '../../api/types';
import { engine } from '../../context';
import { metricTip } from '../../ui/Tooltip';
import type { Trait } from './storage';

const alarming = new Set(['nan_count', 'inf_count', 'new_nonfinite']);

export function isAlarming({ id, value }: Figure): boolean {
  return alarming.has(id) && Boolean(value);
}

export function TraitList({ traits }: { traits: readonly Trait[] }): JSX.Element | null {
  if (traits.length === 0) {
    return null;
  }
  return (
    <div class="figures" data-tips-beside>
      <h3 class="heading">Stored</h3>
      <dl>
        {traits.map(({ label, text, explanation }) => (
          <div key={label} data-tip-title={label} data-tip={explanation}>
            <dt>{label}</dt>
            <dd class="number">{text}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** Figures under the headings that the table of metrics gives them. The one under the pointer lights its companion. */
export function FigureList({ figures }: { figures: readonly Figure[] }): JSX.Element {
  const [companion, setCompanion] = useState('');
  const metrics = engine.metrics.value;
  const known = figures.flatMap((figure) => {
    const metric = metrics.get(figure.id);
    return metric ? [{ figure, metric }] : [];
  });
  const groups = [...new Set(known.map(({ metric }) => metric.group))];
  // Beside the figures of a pair, those of values are the change's own.
  const isChange = known.some(({ metric }) => metric.ofPair);
  const isOfValues = (group: string) =>
    known.some(({ metric }) => metric.group === group && !metric.ofPair && metric.cost === 'index');
  const headingOf = (group: string) => (isChange && isOfValues(group) ? `Δ ${group}` : group);
  return (
    <>
      {groups.map((group) => (
        <div class="figures" key={group} data-tips-beside>
          <h3 class="heading">{headingOf(group)}</h3>
          <dl onPointerLeave={() => setCompanion('')}>
            {known
              .filter(({ metric }) => metric.group === group)
              .map(({ figure, metric }) => (
                <div
                  key={figure.id}
                  class={figure.id === companion ? 'companion' : undefined}
                  data-figure={figure.id}
                  onPointerEnter={() => setCompanion(metric.companion)}
                  {...metricTip(metric, metrics, figures)}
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
