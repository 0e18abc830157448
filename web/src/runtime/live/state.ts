// The probes that stream to the engine, and the one that the debugger's keys control.
import { computed, signal } from '@preact/signals';
import { problemOf } from '../../api/client';
import { liveApi, type ProbeCommand } from '../../api/live';
import type { Breakpoint, Live, LiveProbe, Problem } from '../../api/types';
import { engine } from '../../context';
import { run } from '../state';

const serial = computed(() => engine.status.value?.live.serial);
/** It changes only when the engine says that something has, and not with every poll. */
const live = computed<Live | undefined>(() => (serial.value === undefined ? undefined : engine.status.peek()?.live));

export const isKnown = computed(() => live.value !== undefined);
export const probes = computed<readonly LiveProbe[]>(() => live.value?.probes ?? []);
export const breakpoints = computed<readonly Breakpoint[]>(() => live.value?.breakpoints ?? []);

/** Why the last control failed. */
export const liveProblem = signal<Problem | undefined>(undefined);

export function isConnected({ state }: LiveProbe): boolean {
  return state === 'running' || state === 'pausing' || state === 'paused';
}

export function isShown(probe: LiveProbe): boolean {
  return run.value?.file === probe.file;
}

/** The probe on the stage while it is connected, or else one that is paused, or else the newest. */
export const activeProbe = computed(() => {
  const connected = probes.value.filter(isConnected);
  return connected.find(isShown) ?? connected.find(({ pause }) => pause) ?? connected.at(-1);
});

/** Waits for a control, and says whether the engine took it. */
export async function attempt(control: Promise<void>): Promise<boolean> {
  try {
    await control;
    liveProblem.value = undefined;
    await engine.poll();
    return true;
  } catch (error) {
    liveProblem.value = problemOf(error);
    return false;
  }
}

export function tell(probe: LiveProbe, command: ProbeCommand): void {
  void attempt(liveApi.command(probe.id, command));
}
