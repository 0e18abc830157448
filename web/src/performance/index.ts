import './performance.css';
import type { Panel } from '../shell/panels';
import { PerformancePanel, performancePanelId } from './PerformancePanel';

export const performancePanel: Panel = {
  id: performancePanelId,
  title: 'Performance',
  side: 'below',
  key: 'F4',
  Component: PerformancePanel,
};
