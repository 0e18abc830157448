// A layout is kept as areas, which a project file holds for good, and is turned into the dock's own terms to be shown.
import type { SerializedDockview } from 'dockview';
import type { Area } from '../api/types';
import type { Panel } from './panels';

/** The id of the middle of the frame, which holds the active view. */
export const stageId = 'view';

type Grid = SerializedDockview['grid'];
type GridNode = Grid['root'];
type Placed = Pick<Panel, 'id' | 'side'>;

export interface Extent {
  width: number;
  height: number;
}

const leastShare = 0.02;

function groupsOf(areas: readonly Area[]): Area[] {
  return areas.flatMap((area) => (area.parts ? groupsOf(area.parts) : [area]));
}

/** Keeps the panels that are wanted, each once, and the areas that still hold any. */
function pruned(areas: readonly Area[], wanted: Set<string>): Area[] {
  return areas.flatMap((area): Area[] => {
    const size = area.size >= leastShare ? Math.min(area.size, 1) : leastShare;
    if (area.parts?.length) {
      const parts = pruned(area.parts, wanted);
      return parts.length > 0 ? [{ size, parts }] : [];
    }
    const listed = area.panels ?? [];
    if (listed.includes(stageId) && wanted.delete(stageId)) {
      return [{ size, panels: [stageId] }];
    }
    const panels = listed.filter((id) => wanted.delete(id));
    const front = panels.find((id) => id === area.front);
    return panels.length > 0 ? [{ size, panels, front, hidden: area.hidden }] : [];
  });
}

/**
 * Fits a layout from any release to today's panels. One that it lacks joins another of its side, or gets a hidden
 * column. Without the view there is nothing to fit, and the result is undefined.
 */
export function fitted(columns: readonly Area[], panels: readonly Placed[]): Area[] | undefined {
  const wanted = new Set([stageId, ...panels.map(({ id }) => id)]);
  const result = pruned(columns, wanted);
  if (wanted.has(stageId)) {
    return undefined;
  }
  for (const { id, side } of panels.filter((panel) => wanted.has(panel.id))) {
    const neighbours = panels.filter((panel) => panel.side === side).map((panel) => panel.id);
    const home = groupsOf(result).find((group) => group.panels?.some((other) => neighbours.includes(other)));
    if (home) {
      home.panels?.push(id);
    } else {
      result.splice(side === 'left' ? 0 : result.length, 0, { size: 0.2, panels: [id], hidden: true });
    }
  }
  return result;
}

function isHidden(area: Area): boolean {
  return area.parts ? area.parts.every(isHidden) : Boolean(area.hidden);
}

function nodesOf(areas: readonly Area[], along: number, across: number): GridNode[] {
  const shown = areas.filter((area) => !isHidden(area));
  const whole = shown.reduce((sum, { size }) => sum + size, 0) || 1;
  return areas.map((area) => {
    const common = { size: Math.round((along * area.size) / whole), visible: !isHidden(area) };
    if (area.parts) {
      return { ...common, type: 'branch', data: nodesOf(area.parts, across, common.size) };
    }
    const views = area.panels ?? [];
    const stage = views.includes(stageId) ? { hideHeader: true, locked: true } : {};
    return { ...common, type: 'leaf', data: { id: views.join(), views, activeView: area.front ?? views[0], ...stage } };
  });
}

export function gridOf(columns: readonly Area[], { width, height }: Extent): Grid {
  const root: GridNode = { type: 'branch', size: height, data: nodesOf(columns, width, height) };
  return { root, width, height, orientation: 'HORIZONTAL' as Grid['orientation'] };
}

function areasOf(nodes: readonly GridNode[]): Area[] {
  const sum = (some: readonly GridNode[]) => some.reduce((total, { size = 0 }) => total + size, 0);
  const whole = sum(nodes.filter(({ visible }) => visible !== false)) || sum(nodes) || 1;
  return nodes.map(({ data, size: pixels = 0, visible }) => {
    const size = Number((pixels / whole).toFixed(3));
    if (Array.isArray(data)) {
      return { size, parts: areasOf(data) };
    }
    const front = data.views.length > 1 ? data.activeView : undefined;
    return { size, panels: data.views, front, hidden: visible === false || undefined };
  });
}

export function columnsOf({ root, orientation }: Grid): Area[] {
  const areas = areasOf(Array.isArray(root.data) ? root.data : [root]);
  return orientation === 'HORIZONTAL' ? areas : [{ size: 1, parts: areas }];
}
