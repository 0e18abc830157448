import { poll, post } from './client';
import type { DiskCache, Performance } from './types';

export function readPerformance(signal: AbortSignal): Promise<Performance> {
  return poll('performance', signal);
}

export function readDiskCaches(signal: AbortSignal): Promise<DiskCache[]> {
  return poll('performance/disk', signal);
}

export function cancelScheduledJob(id: number): Promise<void> {
  return post('performance/cancel', { id });
}
