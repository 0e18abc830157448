// A scene that figures shade, with the summary that explains it.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type Asked, useAnswer } from '../../api/answer';
import type { Lacking, MapRequest, Model } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { appliedFilter } from '../../context/filter';
import { formatPlural } from '../../ui/format';
import { ProblemNote } from '../../ui/states';
import { useRequest } from '../../widgets/OnRequest';
import { engineScene } from '../engine';
import type { Scene } from '../scene';
import { unknownColor } from './colors';
import { offeredAnalysis } from './commands';

interface Gauged<Summary> {
  scene: Scene;
  summary: Asked<Summary>;
  /** Says which figures are missing, and offers the analysis that they take. */
  note: JSX.Element | undefined;
}

export function useGauged<Summary extends { lacking: Lacking }>(
  model: Model,
  name: string,
  options: Record<string, string>,
  ask: (model: string, request: MapRequest, signal: AbortSignal) => Promise<Summary>,
): Gauged<Summary> {
  const asked = JSON.stringify([model.id, options]);
  const [analyses, setAnalyses] = useState(0);
  const scene = useMemo(() => engineScene(model, name, options), [asked, analyses]);
  const request = { options, filter: appliedFilter.value ?? '', compute: false };
  const revision = `${inspection.revision.value} ${analyses}`;
  const summary = useAnswer([asked, request.filter], (signal) => ask(model.id, request, signal), revision);
  const compute = async (signal: AbortSignal) => {
    await ask(model.id, { ...request, compute: true }, signal);
    setAnalyses((count) => count + 1);
  };
  const lacking = summary.value?.lacking;
  const isLacking = lacking && lacking.pending + lacking.remote > 0;
  return { scene, summary, note: isLacking ? <LackingNote {...{ lacking, asked, compute }} /> : undefined };
}

interface LackingProps {
  lacking: Lacking;
  asked: string;
  compute: (signal: AbortSignal) => Promise<void>;
}

/** The index fills in by itself. An analysis waits for the user. */
export function LackingNote({ lacking: { pending, remote, cost }, asked, compute }: LackingProps): JSX.Element {
  const request = useRequest([asked], async (confirmed, signal) => confirmed && compute(signal).then(() => true));
  const isOffered = cost !== '' && !request.isRunning;
  useOffer(offeredAnalysis, isOffered ? request.run : undefined);
  const waiting = formatPlural(pending, 'tensor');
  return (
    <div class="gauge-lacking">
      <span class="gauge-swatch" style={{ background: unknownColor() }} />
      {remote > 0 && (
        <span class="muted" data-tip="This view downloads nothing. Fetch or index them to see their figures.">
          {formatPlural(remote, 'tensor')} not fetched
        </span>
      )}
      {pending > 0 && cost === '' && <span class="muted">{waiting} not indexed yet</span>}
      {request.problem && <ProblemNote problem={request.problem} />}
      {isOffered && (
        <>
          <span>
            Analysing {waiting} takes {cost}
          </span>
          <CommandTextButton command="maps.compute" label="Run" primary />
        </>
      )}
      {request.isRunning && (
        <>
          <span class="spinner" aria-busy="true" />
          <span class="muted">Analysing {waiting}</span>
          <button type="button" class="button" onClick={request.cancel}>
            Cancel
          </button>
        </>
      )}
    </div>
  );
}
