import '../whatif/whatif.css';
import type { JSX } from 'preact';
import type { Figure, GroupError, Quantisation } from '../../api/types';
import { inspection } from '../../context';
import { formatCompact, formatCount, formatPlural, formatRatio } from '../../ui/format';
import { SortHeading } from '../../ui/SortHeading';
import { stepFocus } from '../../ui/stepping';
import { showGroup } from './actions';
import { figureOf, tipOf } from './parts';

const COLUMNS = [
  { name: 'bits_per_weight', label: 'bits' },
  { name: 'stored_relf', label: 'as stored' },
  { name: 'relf', label: 'error' },
  { name: 'collapsed', label: 'collapsed' },
  { name: 'saturation', label: 'saturation' },
  { name: 'max_group_relf', label: 'worst group' },
];

const rankParam = inspection.viewParam('lossBy', 'model');

/** The name of the figure that orders the ranking. */
export function rankedBy(): string {
  return COLUMNS.find(({ name }) => name === rankParam.value)?.name ?? 'relf';
}

/** The error as stored is another figure only where channels were scaled. */
function columnsOf({ figures }: Quantisation): typeof COLUMNS {
  return COLUMNS.filter(({ name }) => name !== 'stored_relf' || figureOf(figures, 'scaled')?.value);
}

function Cells(props: { report: Quantisation; figures: Figure[]; among: { figures: Figure[] }[] }): JSX.Element {
  const largest = Math.max(...props.among.map(({ figures }) => figureOf(figures, 'relf')?.value ?? 0));
  return (
    <>
      {columnsOf(props.report).map(({ name }) => {
        const { value, text } = figureOf(props.figures, name) ?? {};
        return name === 'relf' && value ? (
          <td key={name} class="figure bar" style={{ '--share': value / largest }}>
            {text}
          </td>
        ) : (
          <td key={name} class={value ? 'figure' : 'figure faint'}>
            {text}
          </td>
        );
      })}
    </>
  );
}

/** A row for each scheme, and then the tensors that suffer most. A click selects one. */
export function Ranking({ report }: { report: Quantisation }): JSX.Element {
  const { types, ranking, tensors } = report;
  const among = [...types, ...ranking];
  return (
    <>
      <table class="whatif-table number" aria-label="Quantised tensors" onKeyDown={stepFocus}>
        <thead>
          <tr>
            <th class="name">Tensors</th>
            <th>type</th>
            {columnsOf(report).map(({ name, label }) => (
              <SortHeading
                key={name}
                label={label}
                numeric
                descending={name === rankedBy() || undefined}
                tip={tipOf(name)}
                onClick={() => rankParam.set(name)}
              />
            ))}
          </tr>
        </thead>
        <tbody class="quantisation-totals">
          {(types.length > 1 ? types : []).map(({ type, tensors, weights, figures }) => (
            <tr key={type}>
              <th class="name" scope="row">
                {formatPlural(tensors, 'tensor')}, {formatCompact(weights)}
              </th>
              <td>{type}</td>
              <Cells report={report} figures={figures} among={among} />
            </tr>
          ))}
        </tbody>
        <tbody>
          {ranking.map(({ path, address, type, figures }) => (
            <tr key={address} onClick={() => inspection.select(address)}>
              <th class="name tensor" scope="row">
                <button type="button" class="clipped" data-item data-tip={path}>
                  {path.replace(/\.weight$/, '')}
                </button>
              </th>
              <td class="muted">{type}</td>
              <Cells report={report} figures={figures} among={among} />
            </tr>
          ))}
        </tbody>
      </table>
      {tensors > ranking.length && (
        <p class="faint">
          The first {formatCount(ranking.length)} of {formatCount(tensors)}. Select a layer or set a filter for the
          rest.
        </p>
      )}
    </>
  );
}

function describeRun(first: number, count: number): string {
  return count > 1 ? `${formatCount(first)}–${formatCount(first + count - 1)}` : formatCount(first);
}

/** A click shows a group in the error heatmap. */
export function WorstGroups({ groups, isStack }: { groups: readonly GroupError[]; isStack: boolean }): JSX.Element {
  const largest = groups[0]?.relf || 1;
  return (
    <table class="whatif-table number" aria-label="Worst groups" onKeyDown={stepFocus}>
      <thead>
        <tr>
          <th class="name">Worst groups: rows</th>
          <th>columns</th>
          <th class="figure">error</th>
        </tr>
      </thead>
      <tbody>
        {groups.map(({ region, relf }) => (
          <tr key={JSON.stringify(region)} onClick={() => showGroup(region)}>
            <th class="name" scope="row">
              <button type="button" data-item data-tip="Select it in the error heatmap.">
                {isStack && `matrix ${region.matrix}, `}
                {describeRun(region.row, region.rows)}
              </button>
            </th>
            <td>{describeRun(region.col, region.cols)}</td>
            <td class="figure bar" style={{ '--share': relf / largest }}>
              {formatRatio(relf)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
