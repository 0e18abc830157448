// Every view and panel of the workbench.
import './project';
import { consolePanel } from './panels/console/Console';
import { inspectorPanel } from './panels/inspector/Inspector';
import { outlinerPanel } from './panels/outliner/Outliner';
import { problemsPanel } from './panels/problems/Problems';
import { queriesPanel } from './panels/queries/Queries';
import { panels } from './panels/registry';
import { HeatmapView } from './views/heatmap/HeatmapView';
import { overview } from './views/overview/Overview';
import { views } from './views/registry';

views.register(overview, {
  id: 'heatmap',
  title: 'Heatmap',
  applies: (detail) => detail.tensor !== undefined,
  needsValues: true,
  Component: HeatmapView,
});

panels.register(outlinerPanel, inspectorPanel, consolePanel, queriesPanel, problemsPanel);
