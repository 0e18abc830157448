import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { pixelRatio } from '../../../ui/density';
import { area } from '../geometry/box';
import { visibleBox } from '../geometry/camera';
import { look } from '../geometry/screen';
import { listenForGestures } from '../gestures';
import { Captions } from '../overlays/Captions';
import { Minimap } from '../overlays/Minimap';
import { paintSheet, type Sheet } from '../overlays/paint';
import { isShown, OVERLAYS } from '../overlays/settings';
import { Readout } from '../Readout';
import { EdgeReadout } from './EdgeReadout';
import { GoTo } from './GoTo';
import { Pointer } from './pointer';
import { Tags } from './Tags';
import { activeToolkit, type Toolkit } from './toolkit';

function sheetOf(kit: Toolkit, pointer: Pointer): Sheet | undefined {
  const { heatmap, margins } = kit;
  const view = heatmap.view.value;
  const draft = kit.draft.value;
  return (
    view && {
      view,
      room: heatmap.room.value,
      gutters: heatmap.gutters,
      look: look.value,
      pixelRatio: pixelRatio.value,
      isDark: heatmap.showsChange.value,
      tensor: heatmap.subject.tensor,
      grouping: heatmap.grouping.value,
      rulers: {
        edges: margins.edges.value,
        sides: heatmap.sides,
        tokens: margins.tokens.value,
        sequences: heatmap.sequences.value,
      },
      strips: margins.strips.value,
      overlays: OVERLAYS.map(({ id }) => id).filter(isShown),
      cell: heatmap.selected.value,
      region: draft?.purpose === 'select' ? draft.cells : kit.region.value,
      preview: pointer.preview.value,
      measured: kit.measured.value,
      pointed: heatmap.isBesideOthers.value && !pointer.point.value ? heatmap.pointed.value : undefined,
    }
  );
}

function SheetCanvas({ kit, pointer }: { kit: Toolkit; pointer: Pointer }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const element = canvas.current;
    let sheet: Sheet | undefined;
    let request = 0;
    const repaint = () => {
      request ||= requestAnimationFrame(() => {
        request = 0;
        if (element && sheet) {
          paintSheet(element, sheet);
        }
      });
    };
    const stop = effect(() => {
      sheet = sheetOf(kit, pointer);
      repaint();
    });
    element?.addEventListener('contextrestored', repaint);
    return () => {
      stop();
      cancelAnimationFrame(request);
      element?.removeEventListener('contextrestored', repaint);
    };
  }, [kit, pointer]);
  return <canvas ref={canvas} />;
}

/** What lies on the plot and takes no part in its gestures. */
function Furniture({ kit }: { kit: Toolkit }): JSX.Element | null {
  const { heatmap } = kit;
  const view = heatmap.view.value;
  const stage = heatmap.stage.value;
  if (!view || !stage) {
    return null;
  }
  const isMain = kit === activeToolkit.value;
  const isZoomed = area(visibleBox(view)) < 0.99 * stage.rows * stage.cols;
  return (
    <>
      {isMain && <Captions heatmap={heatmap} view={view} />}
      {isMain && isZoomed && isShown('minimap') && <Minimap heatmap={heatmap} stage={stage} view={view} />}
      <div class="heatmap-tags" style={{ height: `${stage.height}px` }}>
        <Tags kit={kit} view={view} />
      </div>
      <p class="heatmap-message" role="status" hidden={!kit.notice.value}>
        {kit.notice.value}
      </p>
    </>
  );
}

/** Everything over and around the picture: rulers, strips and overlays, and the layer that takes the pointer. */
export function ToolLayer({ kit }: { kit: Toolkit }): JSX.Element {
  const surface = useRef<HTMLDivElement>(null);
  const plot = useRef<HTMLDivElement>(null);
  const pointer = useMemo(() => new Pointer(kit), [kit]);

  useLayoutEffect(() => pointer.start(), [pointer]);
  useLayoutEffect(() => {
    const listening = new AbortController();
    if (surface.current && plot.current) {
      listenForGestures(surface.current, plot.current, pointer, listening.signal);
    }
    return () => listening.abort();
  }, [pointer]);

  const { top, right, bottom, left } = kit.heatmap.gutters;
  const onPlot = { inset: `${top}px ${right}px ${bottom}px ${left}px` };
  const isAimed = pointer.aimsAtThing.value;
  return (
    <>
      <SheetCanvas kit={kit} pointer={pointer} />
      <div ref={surface} class={isAimed ? 'heatmap-gestures aimed' : 'heatmap-gestures'}>
        <div ref={plot} class="heatmap-plot" style={onPlot} role="application" aria-label="Heatmap" tabIndex={-1} />
      </div>
      <div class="heatmap-furniture" style={onPlot} aria-busy={kit.margins.busy.value || kit.pins.busy.value}>
        <Furniture kit={kit} />
        <Readout heatmap={kit.heatmap} hover={pointer.values} />
        <EdgeReadout kit={kit} pointer={pointer} />
      </div>
      {kit.isGoToOpen.value && <GoTo kit={kit} />}
    </>
  );
}
