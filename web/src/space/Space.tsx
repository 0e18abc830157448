import './space.css';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { CommandButton } from '../commands/CommandButton';
import { inspection } from '../context';
import { activeStage } from './active';
import { isOrthographic } from './camera/settings';
import { FacesLegend } from './faces/FacesLegend';
import { FacesMenu } from './faces/FacesMenu';
import { FacesLayer } from './faces/layer';
import { Gizmo } from './Gizmo';
import { Gauge, Notice } from './Notices';
import { Readout } from './Readout';
import type { Hit, Layer, Scene, Showing } from './scene';
import { Stage } from './stage';
import { SpaceMenus, SpaceTools } from './tools';

interface SpaceProps extends Pick<Showing, 'onPick'> {
  scene: Scene;
  /** The stage disposes of a layer when it leaves this list. */
  layers?: readonly Layer[];
  /** The view's own items of the toolbar, its legend, and a list beside the picture. */
  controls?: ComponentChildren;
  legend?: ComponentChildren;
  aside?: ComponentChildren;
  /** What floats over the picture. Labels keep clear of an element that is marked data-covers. */
  children?: ComponentChildren;
  onHover?: (hit: Hit | undefined) => void;
}

function CameraControls(): JSX.Element {
  return (
    <fieldset class="space-camera" aria-label="Camera" data-covers>
      <CommandButton id="space.home" icon="model" />
      <CommandButton id="space.frame" icon="frame" />
      <CommandButton id="space.projection" icon={isOrthographic() ? 'orthographic' : 'perspective'} />
      <CommandButton id="space.save" icon="download" />
    </fieldset>
  );
}

function ModelSpace({
  scene,
  layers = [],
  controls,
  legend,
  aside,
  children,
  onPick,
  onHover,
}: SpaceProps): JSX.Element {
  const root = useRef<HTMLDivElement>(null);
  const element = useRef<HTMLDivElement>(null);
  const picture = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const faces = useMemo(() => new FacesLayer(), []);
  faces.outlinesMembers = !scene.framesSelection;
  const [stage, setStage] = useState<Stage>();
  const showing = { scene, layers: [faces, ...layers], onPick };
  const hovered = useRef(onHover);
  hovered.current = onHover;

  useLayoutEffect(() => {
    if (!element.current || !picture.current || !overlay.current) {
      return;
    }
    const made = new Stage({ element: element.current, picture: picture.current, overlay: overlay.current }, showing);
    // The browser tests and the benchmark read the stage from its element.
    Object.assign(element.current, { stage: made });
    const stop = made.isBusy.subscribe((isBusy) => root.current?.setAttribute('aria-busy', String(isBusy)));
    activeStage.value = made;
    setStage(made);
    return () => {
      stop();
      made.dispose();
      if (activeStage.peek() === made) {
        activeStage.value = undefined;
      }
    };
  }, []);
  useLayoutEffect(() => stage?.show(showing));
  useEffect(() => stage?.hover.subscribe((hit) => hovered.current?.(hit)), [stage]);

  return (
    <div class="space" ref={root}>
      <div class="space-toolbar">
        {controls}
        <FacesMenu />
        <span class="spacer" />
        <SpaceMenus />
      </div>
      <div class="space-body">
        <div class="space-room">
          <div class="space-picture" ref={element} role="application" aria-label="3D view">
            <canvas ref={picture} />
            <canvas ref={overlay} />
          </div>
          {stage && (
            <>
              <Readout stage={stage} />
              <SpaceTools viewport={stage} />
              <Gizmo stage={stage} />
              <CameraControls />
              {children}
              <Notice stage={stage} />
            </>
          )}
        </div>
        {aside && <aside class="space-aside">{aside}</aside>}
      </div>
      <div class="space-footer">
        <div class="space-legend">
          {legend}
          <FacesLegend />
          {stage && <Gauge stage={stage} />}
        </div>
      </div>
    </div>
  );
}

/** The body of every 3D view. */
export function Space(props: SpaceProps): JSX.Element {
  return <ModelSpace key={inspection.line.value} {...props} />;
}
