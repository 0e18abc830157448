import './tools/tools.css';
import './tools/commands';
import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { inspection } from '../../context';
import { Loading, ProblemState } from '../../ui/states';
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

/** The picture with its rulers. Its canvases outlive the tensor, since a WebGL context is slow to make. */
export function Plot({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const room = useRef<HTMLDivElement>(null);
  const colors = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const [surface, setSurface] = useState<Surface>();
  const kit = useMemo(() => new Toolkit(heatmap, inspection.model.peek()?.id ?? ''), [heatmap]);

  useLayoutEffect(() => {
    const stop = kit.start();
    activeToolkit.value = kit;
    return () => {
      stop();
      activeToolkit.value = undefined;
    };
  }, [kit]);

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
    <div class="heatmap-bench">
      <Rail kit={kit} />
      <div class="heatmap-room" ref={room}>
        <canvas class="heatmap-colors" ref={colors} />
        <canvas ref={overlay} />
        <ToolLayer kit={kit} />
        <Notice heatmap={heatmap} surface={surface} />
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
