// Writing recipe.json.
import { ApiError } from '../api/client';
import { MorphApi } from '../api/morph';
import { formatSentence } from '../ui/format';
import { prompt } from '../widgets/Prompt';
import type { Evaluated } from './draft';
import { draft } from './state';

/** Whether a refusal would give way to the user's word to replace what is there. */
export function asksToReplace(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status === 409;
}

/** The morph with every edit in it. It rejects with the problem that the recipe has. */
export async function settledMorph(): Promise<Evaluated> {
  const morph = await draft.settled();
  if (!morph) {
    throw new ApiError(400, draft.problem.peek()?.problem ?? { subject: '', cause: 'No morph is open.', cure: '' });
  }
  return morph;
}

async function write(path: string, replace: boolean): Promise<void> {
  const saving = await settledMorph();
  const before = draft.recipe.peek();
  const { model, state, problem } = await new MorphApi(saving.model.id).save(path, replace);
  if (problem) {
    throw new ApiError(400, problem.problem);
  }
  if (model && state) {
    await draft.adopt({ model, state }, before);
  }
}

async function writeOrAsk(path: string, replace: boolean): Promise<{ question: string }> {
  try {
    await write(path, replace);
    return { question: '' };
  } catch (error) {
    if (!replace && asksToReplace(error)) {
      return { question: `${formatSentence(error.problem.cause)} Replace it?` };
    }
    throw error;
  }
}

export function saveAs(): void {
  const { file = '', folder = '' } = draft.evaluated.peek()?.state ?? {};
  prompt({
    title: 'Save the recipe as',
    about: 'A small file that opens as this model. Its inputs are pinned, which reads each of them once.',
    label: 'Path',
    value: file || `${folder}.json`,
    kind: 'path',
    action: 'Save',
    agreement: 'Replace',
    submit: writeOrAsk,
  });
}

/** The recipe beside a written checkpoint is the record of that, so it is not replaced unasked. */
export async function save(): Promise<void> {
  const file = draft.evaluated.peek()?.state.file;
  if (!file || (await writeOrAsk(file, false)).question) {
    saveAs();
  }
}
