import type { JSX } from 'preact';
import { AnalysisApi } from '../../api/analysis';
import type { Spectrum } from '../../api/types';
import { engine } from '../../context';
import type { Subject } from '../../panels/registry';
import { Legend } from '../../ui/chart/Legend';
import { formatPlural } from '../../ui/format';
import { Switch } from '../../ui/Switch';
import { Empty } from '../../ui/states';
import { metricTip } from '../../ui/Tooltip';
import { showView } from '../active';
import { useRequest, Waiting } from '../analysis/OnRequest';
import { modes } from '../heatmap/color/modes';
import { setDial, setMode } from '../heatmap/settings';
import { ChoiceSwitch, Figure, PlaceField, Toolbar } from './parts';
import { energyShares, SpectrumChart, spectrumLegend } from './SpectrumChart';
import { chosenMatrix, matrixParam, rankAxis, sigmaAxis, topParam } from './settings';

const TOPS = [64, 256];
const ENERGY_SHARES = [0.5, 0.9, 0.99];

/** The heatmap's own shading has the slider and the residual at hand, and leaves the selection as it is. */
function showReconstruction(rank: number): void {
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

function Result({ spectrum }: { spectrum: Spectrum }): JSX.Element {
  if (!spectrum.values[0]) {
    return (
      <Empty title="Every singular value is zero">
        <p>The matrix holds only zeros{spectrum.nonFinite > 0 && ', once NaN and Inf are counted as 0'}.</p>
      </Empty>
    );
  }
  return (
    <>
      <SpectrumChart spectrum={spectrum} onPick={showReconstruction} />
      <Legend entries={spectrumLegend(spectrum)} />
      <Figures spectrum={spectrum} />
    </>
  );
}

/** A matrix's singular values. Where they are costly, it says so and waits. */
export function SpectrumView({ model, detail: { node, tensor } }: Subject): JSX.Element {
  const { matrices = 1, rows = 0, cols = 0 } = tensor?.layout ?? {};
  const rank = Math.min(rows, cols);
  const tops = TOPS.filter((top) => 4 * top <= rank);
  const query = { matrix: chosenMatrix(matrices), top: tops.find((top) => String(top) === topParam.value) ?? 0 };
  const request = useRequest([model.id, node.address, query.matrix, query.top], async (confirmed, signal) => {
    const routes = new AnalysisApi(model.id);
    const known = await routes.spectrumState(node.address, query, signal);
    const waits = known.spectrum || (known.pending?.costly && !confirmed);
    return waits ? known : { spectrum: await routes.spectrum(node.address, query, signal) };
  });
  const spectrum = request.value?.spectrum;
  const options = [
    { value: '', label: 'Most', tip: 'All singular values, or of a very large matrix as many as is affordable.' },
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
      </Toolbar>
      {spectrum ? <Result spectrum={spectrum} /> : <Waiting title="Singular values" request={request} />}
    </div>
  );
}
