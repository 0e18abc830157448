import type { JSX } from 'preact';
import type { Figure } from '../../api/types';
import { engine } from '../../context';
import { metricTip } from '../../ui/Tooltip';

const alarming = new Set(['nan_count', 'inf_count']);

export function isAlarming({ id, value }: Figure): boolean {
  return alarming.has(id) && Boolean(value);
}

/** Figures under the headings that the table of metrics gives them. */
export function FigureList({ figures }: { figures: readonly Figure[] }): JSX.Element {
  const metrics = engine.metrics.value;
  const known = figures.flatMap((figure) => {
    const metric = metrics.get(figure.id);
    return metric ? [{ figure, metric }] : [];
  });
  const groups = [...new Set(known.map(({ metric }) => metric.group))];
  return (
    <>
      {groups.map((group) => (
        <div class="figures" key={group} data-tips-beside>
          <h3 class="heading">{group}</h3>
          <dl>
            {known
              .filter(({ metric }) => metric.group === group)
              .map(({ figure, metric }) => (
                <div key={figure.id} data-figure={figure.id} {...metricTip(metric, metrics)}>
                  <dt class="clipped">{metric.label}</dt>
                  <dd class={isAlarming(figure) ? 'number warning' : 'number'}>{figure.text}</dd>
                </div>
              ))}
          </dl>
        </div>
      ))}
    </>
  );
}
