import { poll } from './client';
import type { Plugin } from './types';

export function readPlugins(signal: AbortSignal): Promise<Plugin[]> {
  return poll('plugins', signal);
}
