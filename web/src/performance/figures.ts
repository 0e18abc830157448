import type { ScheduledJob } from '../api/types';
import { formatBytes } from '../ui/format';

/** Stands for a figure that has nothing to be taken from. */
export const NONE = '–';

/** 40 µs, 3.2 ms, 12 s, 4 min */
export function formatSeconds(seconds: number): string {
  const short = (amount: number) => amount.toFixed(amount < 9.95 ? 1 : 0);
  if (seconds < 0.0009995) {
    return `${Math.round(seconds * 1e6)} µs`;
  }
  if (seconds < 0.9995) {
    return `${short(seconds * 1e3)} ms`;
  }
  return seconds < 120 ? `${short(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

export function formatRate(bytesPerSecond: number): string {
  return `${formatBytes(bytesPerSecond)}/s`;
}

/** A burst has pauses between its requests, so its rate is over the time of its steps. */
export function rateOf({ work, duration, requests }: ScheduledJob): number {
  const seconds = requests > 1 ? work.busy : duration;
  return seconds > 0 ? work.bytes / seconds : 0;
}

export function stateOf({ cancelled, isRunning, now }: ScheduledJob): string {
  if (cancelled) {
    return 'cancelled';
  }
  if (!isRunning) {
    return 'ended';
  }
  return now.running === 0 && now.waiting > 0 ? 'waiting' : 'running';
}
