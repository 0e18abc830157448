import type { ComponentChildren, JSX } from 'preact';

export function Hint({ keys, children }: { keys: string; children: ComponentChildren }): JSX.Element {
  return (
    <span class="hint">
      <kbd>{keys}</kbd> {children}
    </span>
  );
}
