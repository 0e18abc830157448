import './tools/tools.css';
import './tools/commands';
import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { inspection } from '../../context';
import { Loading, ProblemState } from '../../ui/states';
import { sideNames } from '../change';
import { type Frame, Surface } from './drawing/surface';
import { look, pixelRatio } from './geometry/screen';
import type { Heatmap } from './heatmap';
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
  const kit = useMemo(() => new Toolkit(heatmap, inspection.model.peek()?.id ?? ''), [heatmap]);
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

interface PaneProps {
  kit: Toolkit;
  /** Only a picture among others has one. */
  title?: { letter: string; words: string };
}

/** A pane begins with the room for its rulers, so that all plots come out equally large. */
function Pane({ kit, title }: PaneProps): JSX.Element {
  const { top, left, bottom, right } = kit.heatmap.gutters;
  const isRow = kit.heatmap.sharedAxis === 'rows';
  return (
    <section
      class="heatmap-pane"
      aria-label={title?.letter}
      style={{ flexBasis: `${isRow ? left + right : top + bottom}px` }}
    >
      {title && (
        <h3 class="clipped" data-tip={title.words} style={{ paddingLeft: `${left}px` }}>
          <strong>{title.letter}</strong> {title.words}
        </h3>
      )}
      <Picture kit={kit} />
    </section>
  );
}

function SidePane({ picture, title }: { picture: Heatmap } & Pick<PaneProps, 'title'>): JSX.Element {
  useLayoutEffect(() => picture.start(), [picture]);
  return <Pane kit={useToolkit(picture)} title={title} />;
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

  const names = sideNames.value;
  return (
    <div class="heatmap-bench">
      <Rail kit={kit} />
      <div class={`heatmap-panes sharing-${heatmap.sharedAxis}`}>
        {sides.map((picture, side) => {
          const letter = side === 0 ? 'A' : 'B';
          return <SidePane key={letter} picture={picture} title={{ letter, words: names[side] ?? '' }} />;
        })}
        <Pane key="own" kit={kit} title={sides.length > 0 ? { letter: 'Δ', words: '= B − A' } : undefined} />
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
