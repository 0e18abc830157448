import { useRef } from 'preact/hooks';
import { type Asked, useAnswer } from '../../api/answer';

/** As useAnswer, for a request that changes with every turn of the wheel: the last answer stays until the next is in. */
export function useFollowing<Request, T>(
  key: unknown[],
  request: Request,
  ask: (request: Request, signal: AbortSignal) => Promise<T>,
): Asked<T> & { busy: boolean } {
  const latest = useRef({ request, version: '' });
  const version = JSON.stringify([key, request]);
  latest.current = { request, version };
  const question = async (signal: AbortSignal) => {
    const asked = latest.current;
    return { version: asked.version, answer: await ask(asked.request, signal) };
  };
  const { value, problem, retry } = useAnswer(key, question, version);
  return { value: value?.answer, problem, retry, busy: !problem && value?.version !== version };
}
