import { computed, effect, signal, untracked } from '@preact/signals';
import { Answer } from '../../api/answer';
import type { Finding, Problem, Validation } from '../../api/types';
import { fetchProblems } from '../../api/validation';
import { engine, inspection } from '../../context';
import { isReadOnly } from '../../context/readOnly';
import { recall, remember } from '../../ui/storage';

const answer = new Answer<Validation & { line: string | undefined }>();
const modelId = computed(() => inspection.model.value?.id);

/** The file of rules that the user chose, on the machine that holds the weights. */
export const rulesFile = signal(recall('rules') ?? '');

/** Checks with another file of rules, or reads the same one again. */
export function applyRules(file: string): void {
  remember('rules', file);
  rulesFile.value = file;
  answer.refresh();
}

export const validation = computed<Validation | undefined>(() => {
  const { value } = answer.state.value;
  return value?.line === inspection.line.value ? value : undefined;
});

/** Why there are no findings to show. */
export const validationProblem = computed(() => answer.state.value.problem);

export function retryValidation(): void {
  answer.refresh();
}

function hindrance(problem: Problem | undefined, code: string): Finding[] {
  return problem ? [{ severity: 'warning', code, problem, address: '', reference: '' }] : [];
}

/** The code of the finding on a plugin that was stopped. */
export const stoppedPlugin = 'plugin-stopped';

/** What keeps the checks or the figures from being whole. These are no faults of the model. */
export const hindrances = computed(() => [
  ...hindrance(validation.value?.rulesProblem, 'rules'),
  ...hindrance(inspection.status.value?.problem, 'indexing'),
  ...(engine.status.value?.stoppedPlugins ?? []).flatMap((problem) => hindrance(problem, stoppedPlugin)),
]);

/** Errors and warnings. Infos are often intended, and ask for no attention. */
export const problemCount = computed(() => {
  const { errors = 0, warnings = 0 } = validation.value ?? {};
  return errors + warnings + hindrances.value.length + (validationProblem.value ? 1 : 0);
});

// The badge and the status bar need the findings while the panel is hidden too.
effect(() => {
  const id = modelId.value;
  const line = inspection.line.value;
  // Findings on another line of models are not shown, so they may as well stay.
  untracked(() =>
    answer.carryOver(
      id
        ? async (abort) => ({ line, ...(await fetchProblems(id, isReadOnly.peek() ? '' : rulesFile.peek(), abort)) })
        : undefined,
    ),
  );
});

effect(() => {
  if (inspection.revision.value) {
    untracked(() => answer.refresh());
  }
});
