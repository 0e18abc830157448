// Every view and panel of the workbench.
import './project';
import './compare';
import './export';
import './history';
import './runtime/faults';
import './runtime/live';
import { recipePanel } from './morph';
import { consolePanel } from './panels/console/Console';
import { inspectorPanel } from './panels/inspector/Inspector';
import { outlinerPanel } from './panels/outliner/Outliner';
import { problemsPanel } from './panels/problems/Problems';
import { queriesPanel } from './panels/queries/Queries';
import { performancePanel } from './performance';
import { runtimePanel } from './runtime';
import { panels } from './shell/panels';
import { views } from './shell/views';
import { alignmentView } from './views/alignment';
import { analysisViews } from './views/analysis';
import { architectureView } from './views/architecture';
import { changeMapView } from './views/changemap';
import { diffView } from './views/diff3d';
import { flowView } from './views/flow';
import { galaxyView } from './views/galaxy';
import { HeatmapView } from './views/heatmap/HeatmapView';
import { layerStackView } from './views/layerstack';
import { matMulView } from './views/matmul';
import { morphView } from './views/morph';
import { outliersView } from './views/outliers';
import { overview } from './views/overview/Overview';
import { parameterMapView } from './views/parametermap';
import { plotViews } from './views/plots';
import { quantisationView } from './views/quantisation';
import { channelsView } from './views/recorded/ChannelsView';
import { volumeView } from './views/volume';
import { whatIfView } from './views/whatif';

views.register(morphView, flowView, changeMapView, alignmentView);
views.register(overview, {
  id: 'heatmap',
  title: 'Heatmap',
  dimension: '2D',
  applies: (detail) => detail.tensor !== undefined,
  needsValues: true,
  drawsTiles: true,
  Component: HeatmapView,
});

views.register(channelsView, ...plotViews, ...analysisViews, quantisationView, outliersView, whatIfView);
views.register(diffView, architectureView, layerStackView, parameterMapView, volumeView, matMulView, galaxyView);

panels.register(outlinerPanel, inspectorPanel);
panels.register(consolePanel, queriesPanel, problemsPanel, recipePanel, runtimePanel, performancePanel);
