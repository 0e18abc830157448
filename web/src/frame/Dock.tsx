import './dock.css';
import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { problemOf } from '../api/client';
import { type Command, commands } from '../commands';
import { inspection } from '../context';
import { outlinerPanel } from '../panels/outliner/Outliner';
import { stageId } from '../shell/areas';
import { activeLayout, Layout } from '../shell/layout';
import { panels } from '../shell/panels';
import { setLayout, workspace } from '../shell/workspaces';
import { formatCount } from '../ui/format';
import { ProblemState } from '../ui/states';
import { ARROWS } from '../ui/stepping';
import { Stage } from './Stage';

/** In pixels. */
const edgeStep = 32;

/** Holds one panel, and keeps its failure from taking the others down. */
function Pane({ id }: { id: string }): JSX.Element {
  const [error, retry] = useErrorBoundary((caught) => reportError(caught));
  const { title, Component } = panels.get(id) ?? { title: 'View', Component: Stage };
  const model = inspection.model.value;
  const detail = inspection.detail.value;
  return (
    <section class="pane" aria-label={title} tabIndex={-1}>
      {error && <ProblemState problem={problemOf(error)} onRetry={retry} />}
      {!error && model && detail && <Component key={inspection.line.value} model={model} detail={detail} />}
    </section>
  );
}

function Tab({ id }: { id: string }): JSX.Element {
  const panel = panels.get(id);
  const count = panel?.badge?.() ?? 0;
  return (
    <>
      {panel?.title}
      {count > 0 && <span class="mark warning">{formatCount(count)}</span>}
    </>
  );
}

function commandsOf(layout: Layout): Command[] {
  const toPanels = panels.all.value.map(({ id, title, key }) => ({
    id: `panel.${id}`,
    title: `Go to ${title}, or hide it`,
    key,
    run: () => (layout.hasFocus(id) ? layout.toggle(id) : layout.focus(id)),
  }));
  const ofEdges = Object.entries(ARROWS).map(([arrow, { x, y }]) => ({
    id: `layout.edge.${arrow}`,
    title: `Move the panel’s edge ${arrow.replace('Arrow', '').toLowerCase()}`,
    key: `Alt+Shift+${arrow}`,
    run: () => layout.moveEdge(x === 0 ? 'height' : 'width', edgeStep * (x + y)),
  }));
  return [
    ...toPanels,
    ...ofEdges,
    { id: 'layout.move', title: 'Move the panel to the next group of tabs', run: () => layout.moveToNextGroup() },
    { id: 'panel.view', title: 'Go to the view', key: 'V', run: () => layout.focus(stageId) },
    {
      id: 'layout.maximise',
      title: 'Maximise or restore the view',
      key: 'Shift+V',
      run: () => layout.toggleMaximised(),
    },
    { id: 'layout.reset', title: 'Reset the layout', key: 'Shift+R', run: () => setLayout(workspace.value.id, []) },
  ].map((command) => ({ ...command, group: 'Window' }));
}

export function Dock(): JSX.Element {
  const element = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!element.current) {
      return undefined;
    }
    const layout = new Layout(element.current, { body: (id) => <Pane id={id} />, tab: (id) => <Tab id={id} /> });
    const unregister = commands.register(...commandsOf(layout));
    activeLayout.value = layout;
    // The arrow keys begin in the tree, unless a link has led straight to a tensor.
    if (!inspection.detail.peek()?.tensor && layout.visible.peek().has(outlinerPanel.id)) {
      layout.focus(outlinerPanel.id);
    }
    return () => {
      activeLayout.value = undefined;
      unregister();
      layout.dispose();
    };
  }, []);

  return <div class="dock" ref={element} />;
}
