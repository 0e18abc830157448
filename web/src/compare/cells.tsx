// What the tables of a comparison have in common.
import type { JSX } from 'preact';
import type { TableRow } from '../api/types';
import { engine } from '../context';
import { metricTip } from '../ui/Tooltip';

export function tipOf(id: string): Record<string, string> {
  const metric = engine.metrics.value.get(id);
  return metric ? metricTip(metric, engine.metrics.value) : {};
}

export function labelOf(id: string): string {
  return engine.metrics.value.get(id)?.label ?? id;
}

export function FigureCells({ row, ids }: { row: TableRow; ids: readonly string[] }): JSX.Element {
  return (
    <>
      {ids.map((id) => {
        const figure = row.figures.find((each) => each.id === id);
        return (
          <td key={id} class={figure?.value ? 'figure' : 'figure faint'}>
            {figure?.text}
          </td>
        );
      })}
    </>
  );
}
