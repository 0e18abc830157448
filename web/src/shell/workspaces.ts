import { computed, effect, signal } from '@preact/signals';
import type { Area } from '../api/types';
import { Registry } from '../ui/registry';
import { recall, remember } from '../ui/storage';
import { type Extent, stageId } from './areas';

/** A kind of work, with the layout that suits it. */
export interface Workspace {
  id: string;
  title: string;
  /** What it is for, in a few words. */
  purpose: string;
  /** The panel that takes the keyboard when the user comes to it. */
  focus: string;
  /** The id of the view that opens when the user comes to it. Without one, the view stays. */
  view?: string;
  /** The id of a command that runs when the user comes to it. Of several, the first that is enabled does. */
  greetings?: string[];
  /** Its layout until the user changes it. A panel that is left out joins the others of its side. */
  columns: (window: Extent) => Area[];
}

/** In pixels. */
const roomyWidth = 1400;

/** The shares of the Outliner and the Inspector. On a laptop's screen they give way to the view. */
function sidesOf(width: number): [number, number] {
  const [left, right] = width < roomyWidth ? [256, 296] : [290, 330];
  return [Math.min(left / width, 0.23), Math.min(right / width, 0.27)];
}

/** A middle column between the usual sides. */
function between(left: Omit<Area, 'size'>, middle: Area[], { width }: Extent): Area[] {
  const [leftSize, rightSize] = sidesOf(width);
  return [
    { ...left, size: leftSize },
    { size: 1 - leftSize - rightSize, parts: middle },
    { size: rightSize, panels: ['inspector'] },
  ];
}

function overDock(dock: Area): Area[] {
  return [{ size: 1 - dock.size, panels: [stageId] }, dock];
}

const architecture: Workspace = {
  id: 'architecture',
  title: 'Architecture',
  purpose: 'Browse the tree and look at tensors',
  focus: 'outliner',
  columns: (window) => {
    const size = Math.min(104 / window.height, 0.2);
    const dock = { size, panels: ['console', 'queries', 'problems'], front: 'problems' };
    return between({ panels: ['outliner', 'project'] }, overDock(dock), window);
  },
};

const compare: Workspace = {
  id: 'compare',
  title: 'Compare',
  purpose: 'See what changed between two models',
  focus: stageId,
  greetings: ['compare.map', 'compare.with'],
  columns: architecture.columns,
};

const morph: Workspace = {
  id: 'morph',
  title: 'Morph',
  purpose: 'Merge and edit models, and see the result before it is written',
  focus: 'recipe',
  greetings: ['morph.show'],
  columns: ({ width }) => {
    const [left, right] = [Math.min(270 / width, 0.2), Math.min(sidesOf(width)[1], 0.25)];
    const outliner = { size: left / (1 - right), panels: ['outliner', 'project'] };
    const above = { size: 0.59, parts: [outliner, { size: 1 - outliner.size, panels: [stageId] }] };
    const below = { size: 0.41, panels: ['recipe', 'console', 'queries', 'problems'] };
    return [
      { size: 1 - right, parts: [above, below] },
      { size: right, panels: ['inspector'] },
    ];
  },
};

const query: Workspace = {
  id: 'query',
  title: 'Query',
  purpose: 'Write TQL, with the saved queries at hand',
  focus: 'console',
  columns: (window) => {
    const parts = [
      { size: 0.5, panels: ['outliner', 'project'] },
      { size: 0.5, panels: ['queries'] },
    ];
    const panels = ['console', 'problems', 'recipe', 'runtime', 'performance'];
    return between({ parts }, overDock({ size: 0.5, panels }), window);
  },
};

const moe: Workspace = {
  id: 'moe',
  title: 'MoE',
  purpose: 'Find the experts that are alike',
  focus: stageId,
  view: 'galaxy',
  columns: architecture.columns,
};

const runtime: Workspace = {
  id: 'runtime',
  title: 'Runtime',
  purpose: 'Follow a traced pass, step by step and token by token',
  focus: stageId,
  columns: (window) => {
    const size = Math.min(136 / window.height, 0.25);
    const dock = { size, panels: ['runtime', 'console', 'queries', 'problems'], front: 'runtime' };
    return between({ panels: ['outliner', 'project'] }, overDock(dock), window);
  },
};

const performance: Workspace = {
  id: 'performance',
  title: 'Performance',
  purpose: 'See what the engine works on, how fast, and in how much memory',
  focus: 'performance',
  columns: ({ width }) => {
    const [left, right] = sidesOf(width);
    const parts = [
      { size: left, panels: ['outliner', 'project'] },
      { size: 1 - left - right, panels: [stageId] },
      { size: right, panels: ['inspector'] },
    ];
    const below = { size: 0.52, panels: ['performance', 'console', 'queries', 'problems'], front: 'performance' };
    return [{ size: 1, parts: [{ size: 1 - below.size, parts }, below] }];
  },
};

export const workspaces = new Registry<Workspace>();
workspaces.register(architecture, query, moe, compare, morph, runtime, performance);

/** It may be one of a later release, which the first stands in for. */
export const chosenWorkspace = signal(recall('workspace') ?? architecture.id);
export const workspace = computed(() => workspaces.get(chosenWorkspace.value) ?? architecture);

function recallLayouts(): Record<string, Area[]> {
  try {
    const entries = Object.entries<Area[]>(JSON.parse(recall('layouts') ?? '{}'));
    return Object.fromEntries(entries.filter(([, columns]) => Array.isArray(columns)));
  } catch {
    return {};
  }
}

/** How the user left each workspace, by its id. An empty layout is the workspace's own. */
export const layouts = signal<Readonly<Record<string, Area[]>>>(recallLayouts());

export function setLayout(id: string, columns: Area[]): void {
  layouts.value = { ...layouts.peek(), [id]: columns };
}

effect(() => remember('workspace', chosenWorkspace.value));
effect(() => remember('layouts', JSON.stringify(layouts.value)));
