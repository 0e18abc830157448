import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { ExpertsApi } from '../../api/galaxy';
import type { ExpertLayer, GalaxyRequest } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { formatPlural } from '../../ui/format';
import { ProblemNote } from '../../ui/states';
import { useRequest } from '../../widgets/OnRequest';
import { formatScore } from '../analysis/grid';
import { Bar } from './Pairs';
import { layerParam, offers } from './settings';

interface SurveyProps {
  model: string;
  by: GalaxyRequest['by'];
  layers: readonly ExpertLayer[];
  shown: ExpertLayer;
  /** Whether the shown layer has been compared. */
  isPlaced: boolean;
  /** Called when the list gains the shown layer. */
  onKnown: () => void;
}

/** Which layers hold the most alike pairs. The other layers wait for the user, however little they cost. */
export function Survey({ model, by, layers, shown, isPlaced, onKnown }: SurveyProps): JSX.Element {
  const routes = new ExpertsApi(model);
  const request = useRequest([model, by], async (confirmed, signal) =>
    confirmed ? routes.survey({ by, compute: true, confirmed }, signal) : undefined,
  );
  const known = useAnswer(
    [model, by],
    (signal) => routes.survey({ by, compute: false, confirmed: false }, signal),
    `${isPlaced && shown.address} ${request.isRunning && inspection.revision.value}`,
  );
  const { layers: ranked = [], refusals = [], pending } = request.value ?? known.value ?? {};
  const problem = request.problem ?? known.problem;
  const rest = formatPlural(layers.length - ranked.length - refusals.length, 'layer');
  const isKnown = ranked.some(({ address }) => address === shown.address);
  useEffect(() => {
    if (isKnown) {
      onKnown();
    }
  }, [isKnown]);
  useOffer(offers.survey, pending && !request.isRunning ? request.run : undefined);

  return (
    <section class="gauge-list galaxy-list" aria-label="Layers" aria-busy={!known.value && !problem}>
      <h3>
        Layers <span class="muted">by their nearest pair</span>
      </h3>
      <div class="galaxy-rows">
        {ranked.map(({ address, label, nearest, median }) => (
          <button
            key={address}
            type="button"
            aria-pressed={address === shown.address}
            data-tip={`Experts ${nearest.a} and ${nearest.b}. The median pair scores ${formatScore(median)}.`}
            onClick={() => layerParam.set(address)}
          >
            <span class="clipped">{label}</span>
            <Bar score={nearest.value} />
            <span>{formatScore(nearest.value)}</span>
          </button>
        ))}
      </div>
      {refusals.length > 0 && (
        <p class="muted" data-tip={refusals.join('\n')}>
          {formatPlural(refusals.length, 'layer')} cannot be compared.
        </p>
      )}
      {problem && <ProblemNote problem={problem} />}
      {pending && (
        <div class="galaxy-rest" aria-busy={request.isRunning}>
          {request.isRunning ? (
            <>
              <span class="muted">Comparing {rest}…</span>
              <button type="button" class="button" onClick={request.cancel}>
                Cancel
              </button>
            </>
          ) : (
            <>
              <span class="muted">
                {rest} to go: {pending.cost}.
              </span>
              <CommandTextButton command="galaxy.survey" label="Compare all" />
            </>
          )}
        </div>
      )}
    </section>
  );
}
