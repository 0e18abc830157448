import { get, post } from './client';
import type { QueryCheck } from './types';

export type ProbeCommand = 'pause' | 'module' | 'step' | 'continue' | 'detach' | 'forget';

/** The controls of live probes. What comes of them arrives with the engine's status. */
export const liveApi = {
  command: (probe: string, command: ProbeCommand): Promise<void> => post('live/command', { probe, command }),
  check: (condition: string, signal?: AbortSignal): Promise<QueryCheck> =>
    get('live/breakpoints/check', { condition }, signal),
  add: (condition: string): Promise<void> => post('live/breakpoints/add', { condition }),
  enable: (id: number, enabled: boolean): Promise<void> => post('live/breakpoints/enable', { id, enabled }),
  remove: (id: number): Promise<void> => post('live/breakpoints/remove', { id }),
};
