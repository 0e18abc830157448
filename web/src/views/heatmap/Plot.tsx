import './tools/tools.css';
import './tools/commands';
import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { inspection } from '../../context';
import { pixelRatio } from '../../ui/density';
import { Loading, ProblemState } from '../../ui/states';
import { sideNames } from '../change';
import { type Frame, Surface } from './drawing/surface';
import { look } from './geometry/screen';
import type { Heatmap } from './heatmap';
import { showsSamePlace } from './succession';
import { Rail } from './tools/Rail';
import { ToolLayer } from './tools/ToolLayer';
import { activeToolkit, Toolkit } from './tools/toolkit';

function frameOf({ scene, chart, pages, selected, gutters }: Heatmap): Frame | undefined {
  return (
    scene.value && {
      scene: scene.value,
      chart: chart.value,
      pages: pages.value,
      selected: selected.value,
      gutters,
      look: look.value,
      pixelRatio: pixelRatio.value,
    }
  );
}

function useToolkit(heatmap: Heatmap): Toolkit {
  const last = useRef<Toolkit>(undefined);
  const kit = useMemo(() => {
    const made = new Toolkit(heatmap, inspection.model.peek()?.id ?? '');
    if (last.current && showsSamePlace(last.current.heatmap, heatmap)) {
      made.margins.inherit(last.current.margins);
    }
    return made;
  }, [heatmap]);
  last.current = kit;
  useLayoutEffect(() => kit.start(), [kit]);
  return kit;
}

/** The picture with its rulers. Its canvases outlive the tensor, since a WebGL context is slow to make. */
function Picture({ kit }: { kit: Toolkit }): JSX.Element {
  const { heatmap } = kit;
  const room = useRef<HTMLDivElement>(null);
  const colors = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const [surface, setSurface] = useState<Surface>();

  useLayoutEffect(() => {
    const made = colors.current && overlay.current ? new Surface(colors.current, overlay.current) : undefined;
    setSurface(made);
    return () => made?.dispose();
  }, []);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      heatmap.room.value = { width: Math.floor(width), height: Math.floor(height) };
    });
    if (room.current) {
      observer.observe(room.current);
    }
    return () => observer.disconnect();
  }, [heatmap]);

  useLayoutEffect(() => {
    return effect(() => surface?.show(frameOf(heatmap)));
  }, [heatmap, surface]);

  return (
    <div class="heatmap-room" ref={room}>
      <canvas class="heatmap-colors" ref={colors} />
      <canvas ref={overlay} />
      <ToolLayer kit={kit} />
      <Notice heatmap={heatmap} surface={surface} />
    </div>
  );
}

function PaneTitle({ heatmap: { letter, gutters } }: { heatmap: Heatmap }): JSX.Element {
  const [a, b] = sideNames.value;
  const words = letter && { A: a, B: b, Δ: '= B − A' }[letter];
  return (
    <h3 class="clipped" data-tip={words} style={{ paddingLeft: `${gutters.left}px` }}>
      <strong>{letter}</strong> {words}
    </h3>
  );
}

/** A pane begins with the room for its rulers, so that all plots come out equally large. */
function Pane({ kit }: { kit: Toolkit }): JSX.Element {
  const { heatmap } = kit;
  const { top, left, bottom, right } = heatmap.gutters;
  const rulers = heatmap.sharedAxis === 'rows' ? left + right : top + bottom;
  return (
    <section class="heatmap-pane" aria-label={heatmap.letter} style={{ flexBasis: `${rulers}px` }}>
      {heatmap.isBesideOthers.value && <PaneTitle heatmap={heatmap} />}
      <Picture kit={kit} />
    </section>
  );
}

function SidePane({ picture }: { picture: Heatmap }): JSX.Element {
  useLayoutEffect(() => picture.start(), [picture]);
  return <Pane kit={useToolkit(picture)} />;
}

/** The tools and the picture, with those of A and B before it if it has any. */
export function Plot({ heatmap, sides }: { heatmap: Heatmap; sides: readonly Heatmap[] }): JSX.Element {
  const kit = useToolkit(heatmap);
  useLayoutEffect(() => {
    activeToolkit.value = kit;
    return () => {
      activeToolkit.value = undefined;
    };
  }, [kit]);

  return (
    <div class="heatmap-bench">
      <Rail kit={kit} />
      <div class={`heatmap-panes sharing-${heatmap.sharedAxis}`}>
        {sides.map((picture) => (
          <SidePane key={picture.letter} picture={picture} />
        ))}
        <Pane kit={kit} />
      </div>
    </div>
  );
}

/** Says why there is no picture, or no complete one. */
function Notice({ heatmap, surface }: { heatmap: Heatmap; surface: Surface | undefined }): JSX.Element | null {
  const problem = surface?.problem.value ?? heatmap.problem.value;
  if (problem) {
    return (
      <div class="heatmap-notice covering">
        <ProblemState problem={problem} onRetry={surface?.problem.value ? undefined : () => heatmap.retry()} />
      </div>
    );
  }
  if (heatmap.key.value) {
    return null;
  }
  return (
    <div class="heatmap-notice">
      <Loading label="Reading the values" />
    </div>
  );
}
