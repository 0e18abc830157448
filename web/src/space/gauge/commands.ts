// What the Layer Stack and the Parameter Map register in common. This is loaded at the start, unlike the views.
import { signal } from '@preact/signals';
import { commands } from '../../commands';
import { settingCommands } from '../../views/plots/settingCommands';

export const group = '3D maps';

/** Runs the analysis that the shown map waits for. */
export const offeredAnalysis = signal<(() => void) | undefined>(undefined);

commands.register({
  id: 'maps.compute',
  title: 'Run the analysis that the map needs',
  group,
  enabled: () => offeredAnalysis.value !== undefined,
  run: () => offeredAnalysis.value?.(),
});

export const addSetting = settingCommands(group);
