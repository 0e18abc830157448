import { type Command, commands } from '../../commands';
import { isLocked, setLimits, setMode, toggleOutliers } from '../../views/heatmap/settings';
import { faceMode, faceModes, sharesRange, showsFaces, toggleFaces, toggleSharedRange } from './settings';
import { summary } from './summary';

function command(id: string, title: string, run: () => void, key?: string): Command {
  return { id: `faces.${id}`, title, key, run, group: '3D heatmaps', enabled: () => summary.value !== undefined };
}

function shade(index: number): void {
  const mode = faceModes[index % faceModes.length];
  if (mode) {
    setMode(mode);
  }
  if (!showsFaces.peek()) {
    toggleFaces();
  }
}

/** A range that was locked in the 2D view is one for all as well. */
function toggleRange(): void {
  const wasLocked = isLocked.peek();
  if (wasLocked) {
    setLimits(undefined, false);
  }
  if (!wasLocked || sharesRange.peek()) {
    toggleSharedRange();
  }
}

commands.register(
  command('nextShading', 'Next shading', () => shade(faceModes.indexOf(faceMode.peek()) + 1), 'S'),
  ...faceModes.map((mode, k) => command(`shade.${mode.id}`, `Shading: ${mode.label}`, () => shade(k))),
  command('toggleSharedRange', 'Use one range for all tensors, or one for each', toggleRange, 'Shift+L'),
  command('toggleOutliers', 'Show or hide the marks of outliers', toggleOutliers, 'O'),
  command('toggle', 'Show or hide the heatmaps', toggleFaces),
);
