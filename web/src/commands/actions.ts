import type { ReadonlySignal } from '@preact/signals';
import { type Command, commands } from '.';

/** A command that acts on something, such as the heatmap on the stage. */
export interface Action<Target> extends Pick<Command, 'id' | 'title' | 'key' | 'otherKey'> {
  enabled?: (target: Target) => boolean;
  run: (target: Target) => unknown;
}

/** Registers actions as commands that are enabled while there is a target. The result withdraws them. */
export function registerActions<Target>(
  target: ReadonlySignal<Target | undefined>,
  { prefix, group }: { prefix: string; group: string },
  actions: readonly Action<Target>[],
): () => void {
  return commands.register(
    ...actions.map(({ id, enabled, run, ...naming }) => ({
      ...naming,
      id: `${prefix}.${id}`,
      group,
      enabled: () => target.value !== undefined && (enabled?.(target.value) ?? true),
      run: () => void (target.value && run(target.value)),
    })),
  );
}
