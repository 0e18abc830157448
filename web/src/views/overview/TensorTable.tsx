import type { JSX } from 'preact';
import { figureOf } from '../../api/figures';
import type { Figure, Node, TableRow } from '../../api/types';
import { isToggling } from '../../commands/keys';
import { engine, inspection } from '../../context';
import { selectedShare } from '../../context/emphasis';
import { describeShape, HealthMarks, readableName } from '../../ui/health';
import { SortHeading } from '../../ui/SortHeading';
import { stepFocus } from '../../ui/stepping';
import { metricTip } from '../../ui/Tooltip';
import { isAlarming } from '../../widgets/FigureList';
import { byName, columns, cycleOrder, order } from './settings';

function Heading({ id, label, tip }: { id: string; label: string; tip: Record<string, string> }): JSX.Element {
  const { sort, descending } = order.value;
  return (
    <SortHeading
      label={label}
      numeric={id !== byName}
      descending={sort === id ? descending : undefined}
      tip={tip}
      onClick={() => cycleOrder(id)}
    />
  );
}

interface FigureCellProps {
  figure: Figure | undefined;
  shadeOf: ((value: number) => number) | undefined;
}

function FigureCell({ figure, shadeOf }: FigureCellProps): JSX.Element {
  if (!figure || figure.value === null) {
    return <td class="figure faint">{figure?.text}</td>;
  }
  return (
    <td class={isAlarming(figure) ? 'figure warning' : 'figure'} style={{ '--shade': shadeOf?.(figure.value) }}>
      {figure.text}
    </td>
  );
}

/** Maps a column's magnitudes, from the least to the greatest, onto 0 to 1. */
function shading(values: readonly number[]): (value: number) => number {
  const magnitudes = values.map(Math.abs);
  const least = Math.min(...magnitudes);
  const span = Math.max(...magnitudes) - least;
  return (value) => (span > 0 ? (Math.abs(value) - least) / span : 0);
}

/** A tensor's path, without what it shares with the group that is shown. */
function shortPath(node: Node, group: Node): string {
  const name = readableName(node);
  return name.startsWith(`${group.path}.`) ? name.slice(group.path.length + 1) : name;
}

function isSelected({ address }: Node): boolean {
  return inspection.many.value !== undefined && selectedShare(address) !== 'none';
}

function choose({ address }: Node, click: MouseEvent): void {
  if (!isToggling(click)) {
    void inspection.select(address);
  } else if (inspection.detail.value?.tensor) {
    void inspection.sets.select('toggle', address);
  } else {
    void inspection.sets.toggleInPlace(address);
  }
}

/** A page of tensors, with the chosen figures of each. */
export function TensorTable({ rows, group }: { rows: readonly TableRow[]; group: Node }): JSX.Element {
  // One buffer of positions would wash out the shades of every weight.
  const weights = rows.filter(({ node }) => !node.buffer);
  const shown = columns.value.map((metric) => ({
    metric,
    shadeOf: shading(weights.flatMap((row) => figureOf(row, metric.id)?.value ?? [])),
  }));
  return (
    <table class="tensors number" aria-label="Tensors" tabIndex={-1} data-focus onKeyDown={stepFocus}>
      <thead>
        <tr>
          <Heading id={byName} label="Tensor" tip={{ 'data-tip': 'Sort by stored name.' }} />
          <th>Type</th>
          <th>Shape</th>
          {shown.map(({ metric }) => (
            <Heading
              key={metric.id}
              id={metric.id}
              label={metric.label}
              tip={metricTip(metric, engine.metrics.value)}
            />
          ))}
        </tr>
      </thead>
      {/* Shift+click would also select the text between two rows. */}
      <tbody onMouseDown={(event) => event.shiftKey && event.preventDefault()}>
        {rows.map((row) => {
          const { node } = row;
          return (
            <tr key={node.address} aria-selected={isSelected(node)} onClick={(event) => choose(node, event)}>
              <th class="name" scope="row">
                <div>
                  <button type="button" class="clipped" data-item data-tip={node.name}>
                    {shortPath(node, group)}
                  </button>
                  {node.buffer && <span class="mark faint">buffer</span>}
                  <HealthMarks node={node} />
                </div>
              </th>
              <td class="faint">{node.dtype}</td>
              <td class="muted">{describeShape(node)}</td>
              {shown.map(({ metric, shadeOf }) => (
                <FigureCell
                  key={metric.id}
                  figure={figureOf(row, metric.id)}
                  shadeOf={node.buffer ? undefined : shadeOf}
                />
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
