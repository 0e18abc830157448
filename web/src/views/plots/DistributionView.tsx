import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { PlotApi } from '../../api/plot';
import type { FineHistogram, Region } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { type Brush, inspection } from '../../context';
import { appliedFilter, filterState } from '../../context/filter';
import type { Subject } from '../../context/subject';
import { Legend, type LegendEntry } from '../../ui/chart/Legend';
import { parseRange } from '../../ui/chart/scale';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';
import { digitsFor } from '../../ui/rounding';
import { Switch } from '../../ui/Switch';
import { Empty } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { showsChange, Unchanged } from '../change';
import { isExactAsDouble } from '../heatmap/data/summary';
import { barColor, DistributionChart, symbolOf } from './DistributionChart';
import { useFollowing } from './following';
import { describeRegion } from './line';
import { Figure, Plot } from './Plot';
import { PoolMembers, Uncounted } from './PoolParts';
import { countAxis, counted, distributionZoom } from './settings';

const REACHES = [
  { value: 'bulk', label: 'Bulk', tip: 'Leaves out the far tails.' },
  { value: 'all', label: 'Full range', tip: 'From the least value to the greatest.' },
];

interface BrushProps {
  routes: PlotApi;
  /** Tells one tensor from another. */
  source: string;
  region: Region | undefined;
  filter: string | undefined;
  /** A group has no heatmap. */
  isGroup: boolean;
  brush: Brush;
  finite: number;
  isChange: boolean;
}

function Brushed({ routes, source, region, filter, isGroup, brush, finite, isChange }: BrushProps): JSX.Element {
  const request = { ...brush, region, filter };
  const { value } = useAnswer([source, JSON.stringify(request)], (signal) => routes.countBetween(request, signal));
  const range = `${formatValue(brush.low, 6)} ≤ ${symbolOf(isChange, brush.magnitudes)} ≤ ${formatValue(brush.high, 6)}`;
  return (
    <>
      <strong>
        {value === undefined ? 'Counting' : `${formatPlural(value, 'value')} (${formatShare(value / finite)})`} with{' '}
        {range}
      </strong>
      {!isGroup && <CommandTextButton command="distribution.showBrush" label="Show in 2D" />}
      <CommandTextButton command="distribution.clearBrush" label="Clear" />
    </>
  );
}

function legendOf(histogram: FineHistogram, dtype: string, isChange: boolean): LegendEntry[] {
  const { magnitudes, finite, zero, mean, deviation, gaussian, min } = histogram;
  const all = isExactAsDouble(dtype, min) ? 'all' : 'which a float64 cannot tell from';
  const same = deviation === 0 && min === histogram.max ? `, ${all} ${formatValue(mean, 7)}` : '';
  const label = formatPlural(magnitudes ? finite - zero : finite, 'value') + same;
  const normal: LegendEntry = {
    label: `Gaussian with the same mean ${formatValue(mean)} and σ ${formatValue(deviation)}`,
    tip: 'What normal values would give. Bars above it at either end are heavy tails. σ is about the mean.',
    color: 'var(--text)',
    dash: '5 3',
  };
  const plain: LegendEntry = { label, color: barColor(histogram, isChange), shape: 'area' };
  const bars = isChange && !magnitudes ? directionsOf(histogram) : [plain];
  return [...bars, ...(gaussian.length > 0 ? [normal] : [])];
}

const COMB = 'Differences of rounded values are multiples of their steps, so narrow types make a comb.';

function directionsOf(histogram: FineHistogram): LegendEntry[] {
  const { finite, zero } = histogram;
  const unchanged = `${formatCount(zero)} of ${formatPlural(finite, 'value')} unchanged`;
  return [
    { label: 'Down', color: 'var(--change-down)', shape: 'area' },
    { label: unchanged, color: barColor(histogram, true), shape: 'area' },
    { label: 'Up', color: 'var(--change-up)', shape: 'area' },
  ];
}

function describeUnseen({ below, above, zero, nonFinite, magnitudes }: FineHistogram, isChange: boolean): string {
  const unseen = [
    below > 0 && `${formatCount(below)} below`,
    above > 0 && `${formatCount(above)} above`,
    magnitudes && zero > 0 && formatPlural(zero, isChange ? 'unchanged value' : 'zero'),
    nonFinite > 0 && `${formatCount(nonFinite)} NaN or Inf`,
  ].filter(Boolean);
  return unseen.length > 0 ? `Not shown: ${unseen.join(', ')}` : '';
}

function Quantiles({ histogram: { quantiles, min, max, magnitudes } }: { histogram: FineHistogram }): JSX.Element {
  // Gains that all lie near 1 need more digits than weights around 0.
  const write = (value: number) => formatValue(value, Math.max(3, digitsFor(value, (max - min || 1) / 100)));
  const counted = `of the finite ${magnitudes ? 'magnitudes' : 'values'}`;
  return (
    <div class="plot-footer">
      {!magnitudes && <Figure label="min" text={write(min)} tip={String(min)} />}
      {quantiles.map(({ label, share, value }) => (
        <Figure
          key={label}
          label={label}
          text={write(value)}
          tip={`${formatShare(share)} ${counted} lie under ${value}.`}
        />
      ))}
      <Figure label="max" text={write(max)} tip={String(max)} />
    </div>
  );
}

function NoBins({ histogram: { finite, nonFinite } }: { histogram: FineHistogram }): JSX.Element {
  if (finite > 0) {
    return (
      <Empty title="Every finite value is zero">
        <p>A logarithmic axis has no place for them. Choose Signed to see them.</p>
      </Empty>
    );
  }
  return <Empty title={nonFinite > 0 ? 'Every value is NaN or Inf' : 'This tensor holds no values'} />;
}

/** A fine histogram of the selected tensor, region or group. */
export function DistributionView({ model, detail }: Subject): JSX.Element {
  const selection = inspection.selection.value;
  const region = selection.kind === 'region' ? selection.region : undefined;
  const magnitudes = counted.value === 'magnitudes';
  const zoom = parseRange(distributionZoom.value, magnitudes);
  const whole = distributionZoom.value === 'all';
  const routes = new PlotApi(model.id, detail.node.address);
  const isGroup = detail.tensor === undefined;
  const filter = isGroup ? appliedFilter.value : undefined;
  const chosen = JSON.stringify([model.id, detail.node.address, filter]);
  // A group's members grow with the index that a filter waits for.
  const source = isGroup ? `${chosen} ${filterState.value?.undecided === 0}` : chosen;
  const [agreed, setAgreed] = useState<string>();
  const confirmed = agreed === source;
  const answer = useFollowing(
    [source, JSON.stringify(region), magnitudes, confirmed],
    { region, filter, confirmed, magnitudes, low: zoom?.[0] ?? 0, high: zoom?.[1] ?? 0, whole, bins: 0 },
    (request, signal) => routes.histogram(request, signal),
  );
  const brush = inspection.brush.value;
  const isChange = showsChange.value;
  const pool = answer.value?.pool;

  const tools = (
    <>
      <ChoiceSwitch choice={counted} />
      <ChoiceSwitch choice={countAxis} />
      <Switch
        label="Range"
        options={REACHES}
        value={distributionZoom.value ?? 'bulk'}
        onChange={(reach) => distributionZoom.set(reach === 'all' ? reach : undefined)}
      />
      {region && detail.tensor && <span>Only {describeRegion(region, detail.tensor.layout)}</span>}
      {pool && <PoolMembers pool={pool} isFiltered={filter !== undefined} />}
    </>
  );
  return (
    <Plot answer={answer} busy={answer.busy} waiting="Counting the values" tools={tools}>
      {(histogram) => {
        if (pool && (pool.cost !== '' || pool.tensors === 0)) {
          return <Uncounted pool={pool} run={() => setAgreed(source)} />;
        }
        if (isChange && histogram.nonFinite === 0 && histogram.zero > 0 && histogram.zero === histogram.finite) {
          return <Unchanged />;
        }
        return histogram.counts.length === 0 ? (
          <NoBins histogram={histogram} />
        ) : (
          <>
            <DistributionChart
              histogram={histogram}
              isChange={isChange}
              log={countAxis.value === 'log'}
              brush={brush}
            />
            <Legend entries={legendOf(histogram, detail.node.dtype, isChange)} />
            <Quantiles histogram={histogram} />
            <div class="plot-footer">
              {brush ? (
                <Brushed
                  routes={routes}
                  source={source}
                  region={region}
                  filter={filter}
                  isGroup={isGroup}
                  brush={brush}
                  finite={histogram.finite}
                  isChange={isChange}
                />
              ) : (
                <span class="faint">
                  Drag across a range to {isGroup ? 'count its values' : 'light its cells in the heatmap'}
                </span>
              )}
              <span class="spacer" />
              {isChange && /^(B?F16|F8\w+)$/.test(detail.node.dtype) && (
                <span class="faint" data-tip={COMB}>
                  Teeth come from rounding
                </span>
              )}
              <span class="muted">{describeUnseen(histogram, isChange)}</span>
            </div>
          </>
        );
      }}
    </Plot>
  );
}
