// The engine's table of operations.
import { computed } from '@preact/signals';
import { Answer } from '../api/answer';
import { listOperations } from '../api/morph';
import type { MorphOperation } from '../api/types';

const answer = new Answer<MorphOperation[]>();

export const operations = computed(() => answer.state.value.value);
export const operationsProblem = computed(() => answer.state.value.problem);

/** Asks for the table, unless it is here already. */
export function loadOperations(): void {
  if (!operations.peek()) {
    answer.ask(listOperations);
  }
}

export function operationOf(id: string | undefined): MorphOperation | undefined {
  return operations.value?.find((operation) => operation.id === id);
}
