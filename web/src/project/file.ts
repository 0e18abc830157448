// What the user does with the project as a whole.
import { signal } from '@preact/signals';
import { projectApi } from '../api/project';
import type { ModelLink, Outcome, SaveRequest } from '../api/types';
import { engine, inspection, project } from '../context';
import { attempt } from '../context/attempt';
import { prompt } from '../widgets/Prompt';
import { recordPlace } from './tracking';

const savedTime = 2000;

/** True for a moment after a save. */
export const justSaved = signal(false);

async function write(request: SaveRequest): Promise<Outcome> {
  // Another window may have closed the model, and that must not keep the rest from being saved.
  await recordPlace().catch(() => {});
  const outcome = await project.inTurn(() => projectApi.save(request));
  justSaved.value = !outcome.question;
  setTimeout(() => {
    justSaved.value = false;
  }, savedTime);
  return outcome;
}

function suggestedPath(): string {
  const folder = engine.start.value?.folder ?? '';
  const name = inspection.model.value?.label.replace(/^.*\//, '').replace(/[^\w.-]+/g, '-') ?? 'project';
  return project.state.value?.path || `${folder}${folder.includes('\\') ? '\\' : '/'}${name}.tmproj`;
}

export function saveAs(): void {
  prompt({
    title: 'Save the project as',
    about: 'A file on the machine that runs tmorph. It holds no weights.',
    label: 'Path',
    value: suggestedPath(),
    kind: 'path',
    action: 'Save',
    agreement: 'Replace',
    submit: (path, replace) => write({ path, replace }),
  });
}

export function save(): void {
  if (project.state.value?.path) {
    attempt(write({ path: '', replace: false }));
  } else {
    saveAs();
  }
}

export function discard(): void {
  prompt({
    title: 'Discard the unsaved work',
    about: project.state.value?.path
      ? 'The project goes back to what its file holds. This cannot be undone.'
      : 'Its bookmarks, notes, queries, pins and presets are deleted. This cannot be undone.',
    action: 'Discard',
    submit: async () => {
      await project.inTurn(projectApi.discard);
    },
  });
}

export function resume(): Promise<void> {
  return inspection.openProject(project.state.value?.path ?? '');
}

/** Once the model of the project's view is back, so is that view. */
async function point({ model, open, state }: ModelLink, ref: string, force: boolean): Promise<Outcome> {
  const outcome = await project.inTurn(() => projectApi.relink({ model, ref, force }));
  const { view } = outcome.project.content;
  const shown = inspection.model.value?.id;
  const moved = outcome.project.links.find((link) => link.model === model);
  if (outcome.question || !moved?.open || moved.open === open) {
    return outcome;
  }
  if (view?.model === model && (state === 'missing' || shown === open || !shown)) {
    void inspection.visit(view, true);
  } else if (shown === open || !shown) {
    void inspection.open(moved.ref);
  }
  return outcome;
}

export function relink(link: ModelLink): void {
  prompt({
    title: 'Relink the model',
    about: link.match
      ? 'This one, nearby, has the weights that the project recorded.'
      : 'Say where it is now. Its weights are checked against those that the project recorded.',
    label: 'Path',
    value: link.match || link.source,
    kind: 'path',
    action: 'Relink',
    agreement: 'Use it',
    submit: (ref, force) => point(link, ref, force),
  });
}

/** Records a changed model's present weights as the right ones. */
export function acceptChange(link: ModelLink): void {
  attempt(point(link, link.source, true));
}
