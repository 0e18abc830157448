import { effect, signal, untracked } from '@preact/signals';
import { createDockview, type DockviewApi, type IContentRenderer } from 'dockview';
import { type ComponentChild, render } from 'preact';
import type { Area } from '../api/types';
import { columnsOf, fitted, gridOf, stageId } from './areas';
import { type Panel, panels } from './panels';
import { layouts, setLayout, workspace } from './workspaces';

/** A low dock grows to this many pixels when one of these panels comes to its front, within a share of the window. */
const roomFor: Record<string, number> = { console: 320, queries: 200, recipe: 380, runtime: 136, performance: 340 };
const mostRoom = 0.45;

const leastSize = { minimumWidth: 200, minimumHeight: 60 };

/** What the dock shows for a panel's id. */
interface Contents {
  body: (id: string) => ComponentChild;
  tab: (id: string) => ComponentChild;
}

function renderer(className: string, content: ComponentChild): IContentRenderer {
  const element = document.createElement('div');
  element.className = className;
  return { element, init: () => render(content, element), dispose: () => render(null, element) };
}

/** The arrangement of the panels. It shows the layout of the workspace, and records what the user does to it. */
export class Layout {
  /** The ids of the panels that are on screen. */
  readonly visible = signal<ReadonlySet<string>>(new Set());
  private readonly dock: DockviewApi;
  private readonly stops: (() => void)[];
  /** The layout that is on screen, and its text as the dock gave it back, which rounding may have changed. */
  private shown: { workspace: string; columns: Area[] | undefined; text: string } | undefined;

  constructor(element: HTMLElement, contents: Contents) {
    this.dock = createDockview(element, {
      theme: { name: 'workbench', className: 'dock-theme', gap: 0 },
      disableFloatingGroups: true,
      defaultTabComponent: 'tab',
      createComponent: ({ id }) => renderer('dock-body', contents.body(id)),
      createTabComponent: ({ id }) => renderer('dock-tab', contents.tab(id)),
    });
    this.dock.layout(element.clientWidth, element.clientHeight);
    const changes = this.dock.onDidLayoutChange(() => this.save());
    // The pane inside is the landmark, and the dock would make its group a second one of the same name.
    const additions = this.dock.onDidAddGroup(({ element }) => element.setAttribute('role', 'group'));
    const following = effect(() => {
      const { id } = workspace.value;
      const columns = layouts.value[id];
      if (id !== this.shown?.workspace || columns !== this.shown.columns) {
        untracked(() => this.show(id, columns));
      }
    });
    this.stops = [following, () => changes.dispose(), () => additions.dispose()];
  }

  dispose(): void {
    for (const stop of this.stops) {
      stop();
    }
    this.dock.dispose();
  }

  /** The layout as it is on screen, or as it will be once the view is no longer maximised. */
  columns(): Area[] {
    return JSON.parse(this.shown?.text ?? '[]');
  }

  /** The panel in front of the group that holds a side's first panel. */
  frontOf(side: Panel['side']): Panel | undefined {
    const onScreen = this.visible.value;
    const ofSide = panels.all.value.filter((panel) => panel.side === side);
    const group = this.dock.getPanel(ofSide.findLast(({ id }) => onScreen.has(id))?.id ?? ofSide[0]?.id ?? '')?.group;
    return panels.get(group?.activePanel?.id ?? '');
  }

  toggle(id: string): void {
    if (this.visible.value.has(id)) {
      this.setVisible(id, false);
      this.focus(stageId);
    } else {
      this.focus(id);
    }
  }

  /** Brings a panel on screen, and gives it the keyboard. */
  focus(id: string): void {
    const panel = this.dock.getPanel(id);
    if (panel) {
      if (!panel.group.api.isVisible) {
        this.setVisible(id, true);
      }
      panel.api.setActive();
      this.save();
      const body = panel.view.content.element;
      (body.querySelector<HTMLElement>('[data-focus]') ?? body.querySelector<HTMLElement>('.pane'))?.focus();
    }
  }

  hasFocus(id: string): boolean {
    return this.dock.getPanel(id)?.view.content.element.contains(document.activeElement) ?? false;
  }

  /** Gives the whole window to the view, or gives it back. */
  toggleMaximised(): void {
    if (this.dock.hasMaximizedGroup()) {
      this.dock.exitMaximizedGroup();
    } else {
      this.dock.getPanel(stageId)?.api.maximize();
    }
    this.save();
  }

  /** Moves the right or lower edge of the panel that has the keyboard, or the other where that is the window's. */
  moveEdge(side: 'width' | 'height', pixels: number): void {
    const group = this.dock.activeGroup;
    if (!group || this.dock.hasMaximizedGroup()) {
      return;
    }
    const edgesOf = ({ element }: { element: Element }): [number, number] => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return side === 'width' ? [left, right] : [top, bottom];
    };
    const shown = this.dock.groups.filter(({ api }) => api.isVisible);
    const [near, far] = edgesOf(group);
    const isLast = shown.every((other) => edgesOf(other)[1] < far + 1);
    const edge = isLast ? near : far;
    // Left alone, the dock would take the room from the panel at the far side.
    const apart = shown.filter((other) => edgesOf(other).every((each) => Math.abs(each - edge) > 1));
    const sizes = apart.map((other) => [other, other[side]] as const);
    group.api.setSize({ [side]: group[side] + (isLast ? -pixels : pixels) });
    for (const [other, size] of sizes) {
      other.api.setSize({ [side]: size });
    }
    this.save();
  }

  /** Makes the panel that has the keyboard a tab of the next group. */
  moveToNextGroup(): void {
    const panel = this.dock.activePanel;
    const groups = this.dock.groups.filter(({ api, activePanel }) => api.isVisible && activePanel?.id !== stageId);
    const next = panel && groups[(groups.indexOf(panel.group) + 1) % groups.length];
    if (panel && panel.id !== stageId && next && next !== panel.group) {
      panel.api.moveTo({ group: next });
      this.focus(panel.id);
    }
  }

  /** The view takes or gives the room. Left alone, the dock would change the panel at the far side. */
  private setVisible(id: string, visible: boolean): void {
    const group = this.dock.getPanel(id)?.group;
    const stage = this.dock.getPanel(stageId)?.group;
    const others = this.dock.groups.filter((other) => other !== group && other.api.isVisible);
    const widths = others.filter(({ width }) => width !== stage?.width).map((other) => [other, other.width] as const);
    group?.api.setVisible(visible);
    for (const [other, width] of widths) {
      other.api.setSize({ width });
    }
  }

  private show(id: string, columns: Area[] | undefined): void {
    const extent = { width: this.dock.width, height: this.dock.height };
    const all = [{ id: stageId, title: 'View' }, ...panels.all.value];
    const states = all.map(({ id, title }) => [id, { id, title, contentComponent: id, ...leastSize }]);
    this.shown = undefined;
    if (this.dock.hasMaximizedGroup()) {
      this.dock.exitMaximizedGroup();
    }
    const own = fitted(workspace.value.columns(extent), panels.all.value) ?? [];
    const grid = gridOf(fitted(columns ?? [], panels.all.value) ?? own, extent);
    this.dock.fromJSON({ grid, panels: Object.fromEntries(states) }, { reuseExistingPanels: true });
    this.noteVisible();
    this.shown = { workspace: id, columns, text: this.text() };
  }

  private text(): string {
    return JSON.stringify(columnsOf(this.dock.toJSON().grid));
  }

  private noteVisible(): void {
    const shown = this.dock.groups.filter(({ api }) => api.isVisible);
    this.visible.value = new Set(shown.flatMap(({ activePanel }) => activePanel?.id ?? []));
    // A hidden group only shrinks to nothing, and Tab would still stop in it.
    for (const group of this.dock.groups) {
      group.element.inert = !shown.includes(group);
    }
  }

  /** Lets a low panel grow to so many pixels, within a share of the window. */
  makeRoom(id: string, wanted = roomFor[id] ?? 0): void {
    const group = this.dock.getPanel(id)?.group;
    const height = Math.min(wanted, Math.round(mostRoom * this.dock.height));
    if (group && group.height < height) {
      group.api.setSize({ height });
    }
  }

  private save(): void {
    const before = this.visible.peek();
    this.noteVisible();
    if (!this.shown || this.dock.hasMaximizedGroup()) {
      return;
    }
    for (const id of [...this.visible.peek()].filter((each) => !before.has(each))) {
      this.makeRoom(id);
    }
    const text = this.text();
    if (text !== this.shown.text) {
      const columns = JSON.parse(text);
      this.shown = { ...this.shown, columns, text };
      setLayout(this.shown.workspace, columns);
    }
  }
}

/** The layout on screen. There is none on the start page. */
export const activeLayout = signal<Layout | undefined>(undefined);
