import './quantisation.css';
import type { JSX } from 'preact';
import { fetchQuantisation } from '../../api/quantisation';
import type { Figure, Quantisation } from '../../api/types';
import { engine } from '../../context';
import { appliedFilter } from '../../context/filter';
import { selectedMatrix } from '../../context/matrix';
import type { Subject } from '../../context/subject';
import { formatCompact, formatPlural } from '../../ui/format';
import { Empty } from '../../ui/states';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { figureOf, HeatmapButtons, ScalesSentence, tipOf } from './parts';
import { ScalesChart } from './ScalesChart';
import { SpreadChart } from './SpreadChart';
import { Ranking, rankedBy, WorstGroups } from './Tables';

function Heading({ report: { side, weights, tensors, kept, types } }: { report: Quantisation }): JSX.Element {
  return (
    <header class="quantisation-heading number">
      <span class="spacer">
        {formatCompact(weights)} weights{tensors > 1 && ` in ${formatPlural(tensors, 'tensor')}`} are quantised
        {side && ` in ${side}`}, as {types.map(({ type }) => type).join(', ')}
        {kept > 0 && <span class="muted"> · {formatPlural(kept, 'other tensor')} left out</span>}
      </span>
      <HeatmapButtons />
    </header>
  );
}

function Headline({ figures }: { figures: Figure[] }): JSX.Element {
  const scaled = figureOf(figures, 'scaled')?.value ?? 0;
  const ofScales = [...(scaled > 0 ? ['stored_relf'] : []), ...(scaled > 0 && scaled < 1 ? ['scaled'] : [])];
  return (
    <dl class="quantisation-headline">
      {['bits_per_weight', 'relf', 'collapsed', 'saturation', 'max_group_relf', ...ofScales].map((name) => (
        <div key={name} data-figure={`quant.${name}`} {...tipOf(name, figures)}>
          <dt>{engine.metrics.value.get(`quant.${name}`)?.label}</dt>
          <dd class="number">{figureOf(figures, name)?.text}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What a real quantiser did to the selected tensor or group of a comparison. */
export function QuantisationView({ model, detail: { node, tensor } }: Subject): JSX.Element {
  const query = {
    node: node.address,
    filter: appliedFilter.value,
    sort: `quant.${rankedBy()}`,
    matrix: selectedMatrix(),
  };
  const request = useRequest([model.id, ...Object.values(query)], (confirmed, signal) =>
    fetchQuantisation(model.id, { ...query, confirmed }, signal),
  );
  const report = request.value;
  if (!report || report.pending) {
    return <Waiting title="Quantisation error" request={request} />;
  }
  if (report.tensors === 0) {
    return (
      <Empty title="Nothing here is quantised">
        <p>{query.filter ? 'Change the filter, or select' : 'Select'} a matrix, a layer or the whole model.</p>
      </Empty>
    );
  }
  return (
    <div class="quantisation">
      <Heading report={report} />
      <Headline figures={report.figures} />
      <div class={tensor ? 'quantisation-body of-tensor' : 'quantisation-body'}>
        <div class="quantisation-chart">
          <SpreadChart bins={report.spread} overall={figureOf(report.figures, 'relf')?.value ?? 0} />
        </div>
        <div class="quantisation-list">
          {!tensor && <Ranking report={report} />}
          {tensor && report.worst.length > 0 && (
            <WorstGroups groups={report.worst} isStack={tensor.layout.matrices > 1} />
          )}
        </div>
      </div>
      {report.scales.length > 0 && (
        <div class="quantisation-scales">
          {report.scales.map((scales) => (
            <div key={scales.side} class="quantisation-chart">
              <ScalesSentence {...scales} isOnlySide={report.scales.length === 1} />
              <ScalesChart {...scales} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
