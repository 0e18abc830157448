import './commands';
import { signal } from '@preact/signals';
import type { ComponentType, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Subject } from '../context/subject';
import { Loading, ProblemState } from '../ui/states';

const unloaded = {
  subject: '',
  cause: 'The 3D views could not be loaded.',
  cure: 'Check that tmorph is still running, and reload the page.',
};

/** A view whose code is loaded when it first shows. This keeps three.js out of the workbench's start. */
export function deferred(load: () => Promise<ComponentType<Subject>>): ComponentType<Subject> {
  const state = signal<{ View?: ComponentType<Subject>; failed?: boolean }>({});
  const start = (): void => {
    load().then(
      (View) => (state.value = { View }),
      () => (state.value = { failed: true }),
    );
  };
  return function Deferred(subject: Subject): JSX.Element {
    const { View, failed } = state.value;
    useEffect(start, []);
    if (View) {
      return <View {...subject} />;
    }
    return (
      <div class="space" aria-busy={!failed}>
        {failed ? <ProblemState problem={unloaded} /> : <Loading label="Loading the 3D views…" />}
      </div>
    );
  };
}
