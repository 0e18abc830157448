import { useLayoutEffect, useState } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { QueryApi } from '../api/query';
import type { Completion } from '../api/types';
import { inspection } from '../context';

/** A query with the cursor in it. */
export interface Draft {
  text: string;
  cursor: number;
}

export interface Completions {
  words: readonly Completion[];
  /** The words are those for the present draft, not for the one before. */
  isSettled: boolean;
  /** The word that the arrow keys have gone to. */
  chosen: number | undefined;
  choose: (index: number) => void;
}

/** What could stand at the cursor of a draft. A word that stands there already is left out. */
export function useCompletions(draft: Draft | undefined): Completions {
  const id = inspection.model.value?.id;
  const { value, problem } = useAnswer(
    [id, draft],
    id === undefined || !draft
      ? undefined
      : async (signal) => {
          const words = await new QueryApi(id).complete(draft.text, draft.cursor, signal);
          return { draft, words: words.filter(({ text, span }) => text !== draft.text.slice(span.from, span.to)) };
        },
  );
  const [chosen, choose] = useState<number>();
  useLayoutEffect(() => choose(undefined), [draft]);
  const words = (draft && value?.words) ?? [];
  return { words, isSettled: value?.draft === draft || problem !== undefined, chosen, choose };
}
