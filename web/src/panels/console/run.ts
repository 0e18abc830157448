import { activeLayout } from '../../shell/layout';
import { consolePanel } from './Console';
import { submit } from './transcript';

/** Shows the Console and runs a query in it. */
export function runInConsole(text: string): void {
  activeLayout.value?.focus(consolePanel.id);
  submit(text);
}
