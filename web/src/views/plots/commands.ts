import { commands } from '../../commands';
import { registerOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { activeView, showView } from '../../shell/activeView';
import { settingCommands } from '../../shell/choice';
import { activeChart, type ChartControls } from '../../ui/chart/Chart';
import {
  countAxis,
  counted,
  deltaLines,
  distributionZoom,
  kinds,
  over,
  profileAxis,
  rankAxis,
  sigmaAxis,
} from './settings';

const group = 'Plots';

function onChart(id: string, title: string, key: string, run: (chart: ChartControls) => void): void {
  commands.register({
    id: `plot.${id}`,
    title,
    key,
    group,
    enabled: () => activeChart.value !== undefined,
    run: () => activeChart.value && run(activeChart.value.current),
  });
}

onChart('fit', 'Fit the plot', 'F', (chart) => chart.fit());
onChart('zoomIn', 'Zoom into the plot', '+', (chart) => chart.zoomBy(2));
onChart('zoomOut', 'Zoom out of the plot', '-', (chart) => chart.zoomBy(1 / 2));
onChart('panLeft', 'Pan the plot left', 'Shift+ArrowLeft', (chart) => chart.panBy(-1 / 4));
onChart('panRight', 'Pan the plot right', 'Shift+ArrowRight', (chart) => chart.panBy(1 / 4));
onChart('previous', 'Select the previous point', 'ArrowLeft', (chart) => chart.step({ x: -1, y: 0 }));
onChart('next', 'Select the next point', 'ArrowRight', (chart) => chart.step({ x: 1, y: 0 }));
onChart('previousLine', 'Go to the previous row, column or role', 'ArrowUp', (chart) => chart.step({ x: 0, y: -1 }));
onChart('nextLine', 'Go to the next row, column or role', 'ArrowDown', (chart) => chart.step({ x: 0, y: 1 }));

const addSetting = settingCommands(group);

addSetting('distribution', counted, {
  signed: 'Count signed values',
  magnitudes: 'Count magnitudes, along a log axis',
});
addSetting('distribution', countAxis, { log: 'Show counts on a log axis', linear: 'Show counts on a linear axis' });
addSetting('signal', deltaLines, { sides: 'Plot A and B above their change', delta: 'Plot the change alone' });
addSetting('profile', over, { layers: 'Profile over layers', experts: 'Profile over experts' });
addSetting('profile', kinds, { matrices: 'Profile matrices', vectors: 'Profile vectors', all: 'Profile all tensors' });
addSetting('profile', profileAxis, { log: 'Profile on a log axis', linear: 'Profile on a linear axis' });
addSetting('spectrum', sigmaAxis, { log: 'Show σ on a log axis', linear: 'Show σ on a linear axis' });
addSetting('spectrum', rankAxis, { log: 'Show ranks on a log axis', linear: 'Show ranks on a linear axis' });

/** What the commands do that act on data which only a view holds. */
export const offers = {
  allValues: registerOffer({ id: 'signal.all', title: 'Plot all values', group }),
  row: registerOffer({ id: 'signal.row', title: 'Plot one row', group }),
  column: registerOffer({ id: 'signal.column', title: 'Plot one column', group }),
  nextOutlier: registerOffer({
    id: 'profile.nextOutlier',
    title: 'Select the next outlier of the profile',
    key: 'O',
    group,
  }),
  compute: registerOffer({ id: 'profile.compute', title: 'Run the analysis that the profile needs', group }),
};

const isBrushing = () => inspection.brush.value !== undefined && activeView.value?.id === 'distribution';

commands.register(
  {
    id: 'distribution.fullRange',
    title: 'Count the full range of values',
    group,
    enabled: () => activeView.value?.id === 'distribution',
    run: () => distributionZoom.set('all'),
  },
  {
    id: 'distribution.showBrush',
    title: 'Show the brushed values in the heatmap',
    group,
    enabled: () => isBrushing() && inspection.detail.value?.tensor !== undefined,
    run: () => showView('heatmap'),
  },
  {
    id: 'distribution.clearBrush',
    title: 'Clear the brushed range',
    group,
    key: 'Escape',
    enabled: isBrushing,
    run: () => inspection.setBrush(undefined),
  },
);
