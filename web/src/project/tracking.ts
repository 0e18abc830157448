// Keeps the view and the layout in the project, and takes them from it when it is opened.
import { batch, computed, effect, untracked } from '@preact/signals';
import type { Area, ProjectContent } from '../api/types';
import { engine, inspection, project } from '../context';
import { formatPlace } from '../context/place';
import { isReadOnly } from '../context/readOnly';
import { chosenWorkspace, layouts } from '../shell/workspaces';
import { presentView } from './items';

const restTime = 400;

/** Looking at a model starts no project. */
const isBegun = computed(() => !isReadOnly.value && Boolean(project.state.value?.path || project.state.value?.unsaved));

/** Whether the screen only stands in for a view that cannot be shown, which the project should go on holding. */
function isStandIn(): boolean {
  const place = inspection.place.value;
  const standIn = project.arrival.value?.standIn;
  const { view } = project.content.value;
  if (project.linkOf(view)?.state === 'missing') {
    return place.node === '';
  }
  return view !== undefined && standIn !== undefined && formatPlace(standIn) === formatPlace(place);
}

/** Tells the project where the user is, and how the panels stand. */
export async function recordPlace(): Promise<void> {
  const model = inspection.model.value;
  const kept = project.content.value.layouts ?? [];
  const worthKeeping = ([id, columns]: [string, Area[]]) => columns.length > 0 || kept.some((each) => each.id === id);
  const here: ProjectContent = {
    view: isStandIn() ? undefined : presentView(),
    workspace: chosenWorkspace.value,
    layouts: Object.entries(layouts.value)
      .filter(worthKeeping)
      .map(([id, columns]) => ({ id, columns })),
  };
  await project.edit({}, here, model?.id);
}

function adopt({ workspace, layouts: kept = [] }: ProjectContent): void {
  batch(() => {
    chosenWorkspace.value = workspace ?? chosenWorkspace.value;
    layouts.value = { ...layouts.value, ...Object.fromEntries(kept.map(({ id, columns = [] }) => [id, columns])) };
  });
}

export function track(): void {
  effect(() => {
    const content = project.arrival.value?.content;
    untracked(() => content && adopt(content));
  });

  const isListed = computed(() => inspection.status.value !== undefined);
  const here = computed(() =>
    JSON.stringify([formatPlace(inspection.place.value), chosenWorkspace.value, layouts.value]),
  );
  effect(() => {
    if (isBegun.value && isListed.value && here.value) {
      // The next move or save records it again, so a failure needs no word.
      const timer = setTimeout(() => recordPlace().catch(() => {}), restTime);
      return () => clearTimeout(timer);
    }
    return undefined;
  });

  // Notes and pins belong to the models that are open.
  const openModels = computed(() => engine.status.value?.models.map(({ id }) => id).join());
  effect(() => {
    if (openModels.value !== undefined) {
      project.refresh().catch(() => {});
    }
  });
}
