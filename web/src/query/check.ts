import { useAnswer } from '../api/answer';
import { QueryApi } from '../api/query';
import type { QueryCheck } from '../api/types';
import { inspection } from '../context';

/** What the engine says of exactly this query on the model that is shown, once it has answered. */
export function useCheck(text: string): QueryCheck | undefined {
  const id = text.trim() ? inspection.model.value?.id : undefined;
  const { value } = useAnswer(
    [id, text],
    id === undefined ? undefined : async (signal) => ({ text, ...(await new QueryApi(id).check(text, signal)) }),
  );
  return value?.text === text ? value : undefined;
}
