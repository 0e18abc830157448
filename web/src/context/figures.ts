// What a profile can plot: the table of metrics, what-if errors, and any TQL that the URL gives.
import type { Metric } from '../api/types';
import { offeredMetrics } from './metrics';
import { schemeParam } from './scheme';

const SCHEMES = ['int8_row', 'fp8_e4m3_tensor', 'int4_g128', 'nf4', 'mxfp4', 'q4_k', 'ternary_absmean_tensor'];
const WHAT_IF = { group: 'What if, uncalibrated', cost: 'analysis' } as const;

function errorsOf(scheme: string): Metric[] {
  const [relf, p0] = [`whatif.relf("${scheme}")`, `whatif.p0("${scheme}")`];
  return [
    {
      ...WHAT_IF,
      id: relf,
      label: `relF in ${scheme} (uncalibrated)`,
      unit: 'ratio',
      explanation: 'The norm of the error of a round trip through the scheme, over that of the weights.',
      companion: p0,
    },
    {
      ...WHAT_IF,
      id: p0,
      label: `p₀ in ${scheme} (uncalibrated)`,
      unit: 'share',
      explanation: 'The share of the weights that the scheme makes exactly 0.',
      companion: relf,
    },
  ];
}

function expressionMetric(id: string): Metric {
  const explanation = 'A TQL expression, computed for each tensor.';
  return { id, label: id, unit: 'value', explanation, companion: '', cost: 'index', group: 'Expression' };
}

/** By id, and with the wanted one among them. The scheme that is chosen in the What if view joins the usual ones. */
export function figuresWith(wanted: string): Map<string, Metric> {
  const named = /^whatif\.\w+\("(\w+)"\)$/.exec(wanted)?.[1];
  const schemes = [...SCHEMES, schemeParam.value, named].filter((scheme) => scheme !== undefined);
  const metrics = [...offeredMetrics.value, ...schemes.flatMap(errorsOf)];
  const figures = new Map(metrics.map((metric) => [metric.id, metric]));
  return figures.has(wanted) ? figures : figures.set(wanted, expressionMetric(wanted));
}

export function metricOf(id: string): Metric {
  return figuresWith(id).get(id) ?? expressionMetric(id);
}
