import { signal } from '@preact/signals';
import { createDockview, type DockviewApi, type IContentRenderer } from 'dockview';
import { type ComponentChild, render } from 'preact';
import { type Panel, panels } from '../panels/registry';
import { recall, remember } from '../ui/storage';

/** The id of the middle of the frame, which holds the active view. */
export const stageId = 'stage';

const storageKey = 'layout';

// A side's size is in pixels where the window has room for it, and otherwise a share of the window.
const sides = {
  left: { pixels: 290, share: 0.23 },
  right: { pixels: 330, share: 0.27 },
  below: { pixels: 104, share: 0.2 },
};

const leastSize = { minimumWidth: 200, minimumHeight: 60 };

/** What the dock shows for a panel's id. */
export interface Contents {
  body: (id: string) => ComponentChild;
  tab: (id: string) => ComponentChild;
}

function renderer(className: string, content: ComponentChild): IContentRenderer {
  const element = document.createElement('div');
  element.className = className;
  return { element, init: () => render(content, element), dispose: () => render(null, element) };
}

/** The arrangement of the panels. The browser remembers it. */
export class Layout {
  /** The ids of the panels that are on screen. */
  readonly visible = signal<ReadonlySet<string>>(new Set());
  private readonly dock: DockviewApi;
  private readonly saving: { dispose: () => void };

  constructor(element: HTMLElement, contents: Contents) {
    this.dock = createDockview(element, {
      theme: { name: 'workbench', className: 'dock-theme', gap: 0 },
      disableFloatingGroups: true,
      defaultTabComponent: 'tab',
      createComponent: ({ id }) => renderer('dock-body', contents.body(id)),
      createTabComponent: ({ id }) => renderer('dock-tab', contents.tab(id)),
    });
    this.dock.layout(element.clientWidth, element.clientHeight);
    if (!this.restore()) {
      this.reset();
    }
    this.saving = this.dock.onDidLayoutChange(() => this.save());
    this.save();
  }

  dispose(): void {
    this.saving.dispose();
    this.dock.dispose();
  }

  reset(): void {
    this.dock.clear();
    const group = this.dock.addGroup({ direction: 'right', hideHeader: true, locked: true });
    this.dock.addPanel({ id: stageId, component: stageId, position: { referenceGroup: group }, ...leastSize });
    for (const panel of panels.all.value) {
      this.add(panel);
    }
    for (const { id, side } of panels.all.value) {
      const dimension = side === 'below' ? 'height' : 'width';
      const size = Math.min(sides[side].pixels, Math.round(sides[side].share * this.dock[dimension]));
      this.dock.getPanel(id)?.group.api.setSize({ [dimension]: size });
    }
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

  private add({ id, title, side }: Panel): void {
    const neighbour = panels.all.value.find((other) => other.side === side && this.dock.getPanel(other.id));
    const alone = side === 'below' ? { referencePanel: stageId, direction: side } : { direction: side };
    const position = neighbour ? { referencePanel: neighbour.id } : alone;
    this.dock.addPanel({ id, title, component: id, position, inactive: neighbour !== undefined, ...leastSize });
  }

  /** Reports whether the saved layout was sound, and had exactly today's panels. */
  private restore(): boolean {
    try {
      const saved = JSON.parse(recall(storageKey) ?? '');
      const ids = [stageId, ...panels.all.value.map(({ id }) => id)];
      if (Object.keys(saved.panels).sort().join() !== ids.sort().join()) {
        return false;
      }
      this.dock.fromJSON(saved);
      return true;
    } catch {
      return false;
    }
  }

  private save(): void {
    const shown = this.dock.groups.filter(({ api }) => api.isVisible);
    this.visible.value = new Set(shown.flatMap(({ activePanel }) => activePanel?.id ?? []));
    // A hidden group only shrinks to nothing, and Tab would still stop in it.
    for (const group of this.dock.groups) {
      group.element.inert = !shown.includes(group);
    }
    if (!this.dock.hasMaximizedGroup()) {
      remember(storageKey, JSON.stringify(this.dock.toJSON()));
    }
  }
}
