// What the user does in any 3D view. Nothing here imports three, so the keys are listed before it is loaded.
import './commands';

export { isSettling } from '../../context/emphasis';
export { annotateOverlays, annotateTools } from './annotate';
export { choose } from './choose';
export { emphasisOf } from './emphasis';
export { isShown } from './overlays';
export { SpaceMenus } from './SpaceMenus';
export { SpaceTools } from './SpaceTools';
export { isMarking } from './tool';
