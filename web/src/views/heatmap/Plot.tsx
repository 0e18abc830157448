import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Loading, ProblemState } from '../../ui/states';
import type { Point } from './box';
import { pan, zoom } from './camera';
import { listenForGestures } from './gestures';
import type { Heatmap } from './heatmap';
import { Probe } from './probe';
import { Readout } from './Readout';
import { look, pixelRatio } from './screen';
import { type Frame, Surface } from './surface';

function frameOf({ scene, chart, pages, selected, sides, gutters }: Heatmap): Frame | undefined {
  return (
    scene.value && {
      scene: scene.value,
      chart: chart.value,
      pages: pages.value,
      selected: selected.value,
      sides,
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
      <Pointing heatmap={heatmap} />
      <Notice heatmap={heatmap} surface={surface} />
    </div>
  );
}

/** The layer that takes the pointer. It lies exactly on the plot. */
function Pointing({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const probe = useMemo(() => new Probe(heatmap), [heatmap]);

  useLayoutEffect(() => probe.start(), [probe]);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const gestures = {
      pan: (by: Point) => heatmap.moveCamera((camera, stage) => pan(camera, stage, by)),
      zoom: (factor: number, about: Point) => heatmap.moveCamera((camera, stage) => zoom(camera, stage, factor, about)),
      hover: (point: Point | undefined) => {
        probe.point.value = point;
      },
      click: (point: Point) => probe.click(point),
    };
    if (element.current) {
      listenForGestures(element.current, gestures, listening.signal);
    }
    return () => listening.abort();
  }, [heatmap, probe]);

  const { top, right, bottom, left } = heatmap.gutters;
  return (
    <div
      ref={element}
      class={probe.target.value?.mark ? 'heatmap-plot on-mark' : 'heatmap-plot'}
      style={{ inset: `${top}px ${right}px ${bottom}px ${left}px` }}
      role="application"
      aria-label="Heatmap"
      tabIndex={-1}
    >
      <Readout heatmap={heatmap} probe={probe} />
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
  if (heatmap.scene.value?.layers.length) {
    return null;
  }
  return (
    <div class="heatmap-notice">
      <Loading label="Reading the values" />
    </div>
  );
}
