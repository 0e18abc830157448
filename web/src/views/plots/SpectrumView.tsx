import type { JSX } from 'preact';
import { AnalysisApi } from '../../api/analysis';
import { useAnswer } from '../../api/answer';
import type { Detail, RoundingFloor, Spectrum } from '../../api/types';
import { engine, inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { showView } from '../../shell/activeView';
import { Legend } from '../../ui/chart/Legend';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';
import { PlaceField } from '../../ui/PlaceField';
import { Switch } from '../../ui/Switch';
import { Empty } from '../../ui/states';
import { metricTip } from '../../ui/Tooltip';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { Narrowed, type Scope } from '../analysis/Narrowed';
import { Unchanged } from '../change';
import { modes } from '../heatmap/color/modes';
import { setDial, setMode } from '../heatmap/settings';
import { Figure, Toolbar } from './Plot';
import { countAbove, rankOf } from './rank';
import { energyShares, SpectrumChart, spectrumLegend } from './SpectrumChart';
import { chosenMatrix, matrixParam, rankAxis, sigmaAxis, topParam } from './settings';

const TOPS = [64, 256];
/** The longest shorter side of which the engine gives every singular value. */
const MOST_RANK = 4096;
const ENERGY_SHARES = [0.5, 0.9, 0.99];

/** The heatmap's own shading has the slider and the residual at hand, and leaves a whole tensor selected. */
async function showReconstruction({ address, region }: Scope, rank: number): Promise<void> {
  if (region) {
    await inspection.select(address);
  }
  const mode = modes.get('lowrank');
  if (mode?.dial) {
    setMode(mode);
    setDial(mode.dial, rank);
    showView('heatmap');
  }
}

function Figures({ spectrum }: { spectrum: Spectrum }): JSX.Element {
  const metrics = engine.metrics.value;
  const shares = energyShares(spectrum);
  const rankFor = (share: number) => shares.findIndex((sum) => sum >= share) + 1;
  const reached = ENERGY_SHARES.filter((share) => rankFor(share) > 0);
  return (
    <div class="plot-footer">
      {spectrum.figures.map(({ id, text }) => {
        const metric = metrics.get(id);
        return (
          <span key={id} {...(metric && metricTip(metric, metrics))}>
            <span class="muted">{metric?.label}</span> {text}
          </span>
        );
      })}
      {reached.length > 0 && (
        <Figure
          label={`${reached.map((share) => 100 * share).join(', ')}% of the energy by rank`}
          text={`${spectrum.estimate ? '≈ ' : ''}${reached.map(rankFor).join(', ')}`}
        />
      )}
      {spectrum.nonFinite > 0 && (
        <span class="warning">{formatPlural(spectrum.nonFinite, 'non-finite value')} counted as 0</span>
      )}
    </div>
  );
}

function describeFloor(spectrum: Spectrum, { edge, dtype }: RoundingFloor): string {
  const floor = `the rounding floor of ${dtype} (σ = ${formatValue(edge)})`;
  const rank = rankOf(spectrum, edge);
  const count = rank ?? countAbove(spectrum, edge);
  if (count === 0) {
    return `No singular value stands above ${floor}.`;
  }
  const energy = `${formatShare(energyShares(spectrum)[count - 1] ?? 0)} of the energy`;
  if (rank !== undefined) {
    return `Rank ${formatCount(rank)} holds ${energy}. Beyond it, the values drop to ${floor}.`;
  }
  return `No low rank shows. Above ${floor}: ${formatCount(count)} of ${formatCount(spectrum.values.length)}, with ${energy}.`;
}

interface ResultProps {
  spectrum: Spectrum;
  scope: Scope;
  detail: Detail;
  floor: RoundingFloor | undefined;
}

function Result({ spectrum, scope, detail, floor }: ResultProps): JSX.Element {
  const isChange = detail.tensor?.change !== undefined;
  if (!spectrum.values[0] && isChange && spectrum.nonFinite === 0) {
    return <Unchanged />;
  }
  if (!spectrum.values[0]) {
    return (
      <Empty title="Every singular value is zero">
        <p>The matrix holds only zeros{spectrum.nonFinite > 0 && ', once NaN and Inf are counted as 0'}.</p>
      </Empty>
    );
  }
  return (
    <>
      <SpectrumChart
        spectrum={spectrum}
        isChange={isChange}
        floor={floor}
        onPick={(rank) => void showReconstruction(scope, rank)}
      />
      <Legend entries={spectrumLegend(spectrum, floor)} />
      {floor && <p class="plot-footer">{describeFloor(spectrum, floor)}</p>}
      <Figures spectrum={spectrum} />
    </>
  );
}

function ScopedSpectrum({ model, detail, scope }: Subject & { scope: Scope }): JSX.Element {
  const { tensor } = detail;
  const { address, region, note } = scope;
  const { matrices = 1, rows = 0, cols = 0 } = region ? { ...region, matrices: 1 } : (tensor?.layout ?? {});
  const rank = Math.min(rows, cols);
  const tops = TOPS.filter((top) => 4 * top <= rank);
  const query = { matrix: chosenMatrix(matrices), top: tops.find((top) => String(top) === topParam.value) ?? 0 };
  const request = useRequest([model.id, address, query.matrix, query.top], async (confirmed, signal) => {
    const routes = new AnalysisApi(model.id);
    const known = await routes.spectrumState(address, query, signal);
    const waits = known.spectrum || (known.pending?.costly && !confirmed);
    return waits ? known : { spectrum: await routes.spectrum(address, query, signal) };
  });
  const spectrum = request.value?.spectrum;
  // It takes a pass of its own, which waits until the spectrum has been agreed to.
  const floorKey = JSON.stringify([model.id, address, query.matrix]);
  const askFloor = async (signal: AbortSignal) => ({
    key: floorKey,
    floor: await new AnalysisApi(model.id).roundingFloor(address, query.matrix, signal),
  });
  const rounding = useAnswer([floorKey], spectrum && tensor?.change && !region ? askFloor : undefined);
  const floor = rounding.value?.key === floorKey && rounding.value.floor.edge > 0 ? rounding.value.floor : undefined;
  const options = [
    rank > MOST_RANK
      ? { value: '', label: 'Most', tip: 'As many singular values as is affordable.' }
      : { value: '', label: 'All', tip: 'Every singular value.' },
    ...tops.map((top) => ({ value: String(top), label: `Top ${top}`, tip: 'Quicker, and may be an estimate.' })),
  ];
  return (
    <div class="plot">
      <Toolbar>
        <ChoiceSwitch choice={sigmaAxis} />
        <ChoiceSwitch choice={rankAxis} />
        {tops.length > 0 && (
          <Switch label="How many" options={options} value={String(query.top || '')} onChange={topParam.set} />
        )}
        {matrices > 1 && (
          <PlaceField
            label="Matrix"
            value={query.matrix}
            count={matrices}
            onChange={(to) => matrixParam.set(String(to))}
          />
        )}
        {note}
        {rounding.problem && <span class="warning">No rounding floor: {rounding.problem.cause}</span>}
      </Toolbar>
      {spectrum ? (
        <Result spectrum={spectrum} scope={scope} detail={detail} floor={floor} />
      ) : (
        <Waiting title="Singular values" request={request} />
      )}
    </div>
  );
}

/** The singular values of a matrix or of its selected region. Where they are costly, it says so and waits. */
export function SpectrumView(subject: Subject): JSX.Element {
  return <Narrowed {...subject}>{(scope) => <ScopedSpectrum {...subject} scope={scope} />}</Narrowed>;
}
