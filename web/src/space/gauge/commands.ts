import { registerOffer } from '../../commands/offer';
import { settingCommands } from '../../shell/choice';

export const group = '3D maps';

/** Runs the analysis that the shown map waits for. */
export const offeredAnalysis = registerOffer({
  id: 'maps.compute',
  title: 'Run the analysis that the map needs',
  group,
});

export const addSetting = settingCommands(group);
