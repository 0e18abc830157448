import { effect, untracked } from '@preact/signals';
import { stageId } from '../../shell/areas';
import { activeLayout } from '../../shell/layout';
import { runtimePanelId } from '../state';

/** In pixels: the live controls, over the step scrubber and the tokens. */
const panelHeight = 250;

/** Brings the live controls on screen as soon as there is a dock, and leaves the keyboard with the view. */
export function showRuntimePanel(): void {
  let isDone = false;
  const stop = effect(() => {
    const layout = activeLayout.value;
    if (!layout || isDone) {
      return;
    }
    isDone = true;
    untracked(() => {
      if (!layout.visible.peek().has(runtimePanelId)) {
        layout.focus(runtimePanelId);
        layout.focus(stageId);
      }
      layout.makeRoom(runtimePanelId, panelHeight);
    });
    queueMicrotask(() => stop());
  });
}
