import { computed } from '@preact/signals';
import type { Point } from '../api/types';
import { type Action, registerActions } from '../commands/actions';
import { inspection } from '../context';
import { activeView } from '../shell/activeView';
import { saveBlob } from '../ui/save';
import { activeStage } from './active';
import { isOrthographic, lensParam } from './camera/settings';
import type { Stage } from './stage';

const ORBIT_STEP = Math.PI / 12;
/** In pixels. */
const PAN_STEP = 80;

export const SIDES: { id: string; axis: string; toward: Point; key?: string }[] = [
  { id: 'front', axis: 'z', toward: { x: 0, y: 0, z: 1 }, key: '4' },
  { id: 'right', axis: 'x', toward: { x: 1, y: 0, z: 0 }, key: '6' },
  { id: 'top', axis: 'y', toward: { x: 0, y: 1, z: 0 }, key: '8' },
  { id: 'back', axis: '', toward: { x: 0, y: 0, z: -1 } },
  { id: 'left', axis: '', toward: { x: -1, y: 0, z: 0 } },
  { id: 'bottom', axis: '', toward: { x: 0, y: -1, z: 0 } },
];

const ARROWS = [
  { name: 'Left', x: -1, y: 0 },
  { name: 'Right', x: 1, y: 0 },
  { name: 'Up', x: 0, y: -1 },
  { name: 'Down', x: 0, y: 1 },
];

async function savePicture({ surface, element }: Stage): Promise<void> {
  const stem = (inspection.model.peek()?.root.label ?? '').replace(/[^\w.-]+/g, '_').replace(/^[_.]+|[_.]+$/g, '');
  const legend = element.closest('.space')?.querySelectorAll('.space-legend > :not(.space-gauge)') ?? [];
  const file = await surface.snapshot([...legend]);
  if (file) {
    saveBlob(`${stem.slice(0, 120) || 'model'}.${activeView.peek()?.id}.png`, file);
  }
}

const actions: Action<Stage>[] = [
  { id: 'frame', title: 'Frame the selection', key: 'F', run: ({ finder }) => finder.frameSelection() },
  { id: 'home', title: 'Frame the whole scene', key: 'Home', run: ({ pilot }) => pilot.goHome() },
  {
    id: 'projection',
    title: 'Switch between perspective and orthographic',
    key: '5',
    run: () => lensParam.set(isOrthographic() ? undefined : 'ortho'),
  },
  { id: 'zoomIn', title: 'Move closer', key: '+', otherKey: '=', run: ({ pilot }) => pilot.zoom(1 / 2) },
  { id: 'zoomOut', title: 'Move away', key: '-', run: ({ pilot }) => pilot.zoom(2) },
  ...SIDES.map(
    ({ id, toward, key }): Action<Stage> => ({
      id: `from.${id}`,
      title: `Look from the ${id}`,
      key,
      run: ({ pilot }) => pilot.lookFrom(toward),
    }),
  ),
  ...ARROWS.flatMap(({ name, x, y }): Action<Stage>[] => [
    {
      id: `orbit${name}`,
      title: `Orbit ${name.toLowerCase()}`,
      key: `Arrow${name}`,
      run: ({ pilot }) => pilot.orbit(x * ORBIT_STEP, -y * ORBIT_STEP),
    },
    {
      id: `pan${name}`,
      title: `Pan ${name.toLowerCase()}`,
      key: `Shift+Arrow${name}`,
      run: ({ pilot }) => pilot.pan({ x: -x * PAN_STEP, y: -y * PAN_STEP }),
    },
  ]),
  { id: 'save', title: 'Save the 3D picture', key: 'Shift+I', run: savePicture },
];

const workingStage = computed(() => (activeStage.value?.surface.problem.value ? undefined : activeStage.value));

registerActions(workingStage, { prefix: 'space', group: '3D camera' }, actions);
