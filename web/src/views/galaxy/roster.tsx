import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { problemOf } from '../../api/client';
import { ExpertsApi } from '../../api/galaxy';
import type { Problem, Roster } from '../../api/types';
import { inspection } from '../../context';
import { LackingNote } from '../../space/gauge/useGauged';
import { ProblemNote } from '../../ui/states';
import { colorParam, sizeParam } from './settings';

interface Rostered {
  roster: Roster | undefined;
  /** Why there is no roster. */
  problem: Problem | undefined;
  retry: () => void;
  /** Says which figures are missing, and offers the analysis that they take. */
  note: JSX.Element | undefined;
}

/** A layer's experts, with the figures that colour and size them. The last roster stays until the next arrives. */
export function useRoster(model: string, layer: string): Rostered {
  const routes = new ExpertsApi(model);
  const request = { color: colorParam.value ?? '', size: sizeParam.value ?? '', compute: false };
  const asked = JSON.stringify([model, layer, request]);
  const [analyses, setAnalyses] = useState(0);
  // A figure that is misspelt in a link must not take the experts with it.
  const ask = async (signal: AbortSignal) => {
    const plain = () => routes.roster(layer, { color: '', size: '', compute: false }, signal);
    return routes.roster(layer, request, signal).then(
      (roster) => ({ asked, roster, mistake: undefined }),
      async (error) => ({ asked, roster: await plain(), mistake: problemOf(error) }),
    );
  };
  const { value, problem, retry } = useAnswer([asked], ask, `${inspection.revision.value} ${analyses}`);
  const last = useRef<Roster | undefined>(undefined);
  last.current = value?.roster ?? last.current;

  const compute = async (signal: AbortSignal): Promise<void> => {
    await routes.roster(layer, { ...request, compute: true }, signal);
    setAnalyses((count) => count + 1);
  };
  // The index leaves the parts of a stack until they are asked for.
  const lacking = value?.asked === asked ? value.roster.lacking : undefined;
  const indexing = useAnswer([asked], lacking && lacking.pending > 0 && lacking.cost === '' ? compute : undefined);

  const mistake = value?.mistake ?? indexing.problem;
  const isLacking = lacking && lacking.pending + lacking.remote > 0;
  const lackingNote = isLacking ? <LackingNote {...{ lacking, asked, compute }} /> : undefined;
  return { roster: last.current, problem, retry, note: mistake ? <ProblemNote problem={mistake} /> : lackingNote };
}
