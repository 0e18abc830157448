import './ui/theme.css';
import './ui/base.css';
import './ui/theme';
import { render } from 'preact';
import { dispatchKey } from './commands';
import { engine, inspection } from './context';
import { HeatmapView } from './views/heatmap/HeatmapView';

function Workbench() {
  const { detail, values } = inspection;
  return detail.value?.tensor && values.value === 'ready' ? <HeatmapView /> : null;
}

addEventListener('keydown', dispatchKey);
void engine.watch();
inspection.followUrl();
render(<Workbench />, document.body);
