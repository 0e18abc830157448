// The user's edits of the graph, each as one step to undo.
import { batch, signal } from '@preact/signals';
import type { MorphOperation } from '../api/types';
import { inspection } from '../context';
import { RESULT } from './graph/boxes';
import { completed, duplicate, withNewNode, withOperation } from './nodes';
import { operationOf } from './operations';
import {
  changeNode,
  closesCycle,
  connect,
  disconnect,
  freeName,
  namesOf,
  nodeOf,
  type Recipe,
  remove,
  rename,
  type Socket,
  sourcesOf,
  withResult,
} from './recipe';
import { scopeOfSelection } from './scope';
import { edit, recipe, selectedName } from './state';

const refusalTime = 4000;
let refusalTimer = 0;

/** Why the last gesture did nothing, for a moment after it. */
export const refusal = signal<string | undefined>(undefined);

function refuse(reason: string): void {
  refusal.value = reason;
  clearTimeout(refusalTimer);
  refusalTimer = window.setTimeout(() => {
    refusal.value = undefined;
  }, refusalTime);
}

export function preview(name: string): void {
  edit(`Make ${name} the result`, (before) => withResult(before, name));
}

/** A new operand starts with the parameters that it must have. */
function connected(before: Recipe, from: string, socket: Socket): Recipe {
  if (socket.node === RESULT) {
    return withResult(before, from);
  }
  const operation = operationOf(nodeOf(before, socket.node)?.op);
  const after = connect(before, from, socket);
  return operation && after !== before ? changeNode(after, socket.node, (node) => completed(node, operation)) : after;
}

/** Leads a wire to a socket. One that was lifted from another socket leaves that. */
export function wire(from: string, socket: Socket, lifted?: Socket): void {
  const present = recipe.peek();
  if (present && closesCycle(present, from, socket.node)) {
    refuse(`${socket.node} cannot read ${from}, which is made from it. That would be a cycle.`);
    return;
  }
  edit(`Connect ${from}`, (before) => {
    const after = connected(before, from, socket);
    return lifted && lifted.node !== RESULT ? disconnect(after, lifted) : after;
  });
}

export function unwire(socket: Socket): void {
  if (socket.node === RESULT) {
    refuse('The result always has a source. Lead another wire to it instead.');
  } else {
    edit('Disconnect', (before) => disconnect(before, socket));
  }
}

/** It goes after the selected box. */
export function addNode(operation: MorphOperation): void {
  let name = '';
  batch(() => {
    edit(`Add ${operation.title}`, (before) => {
      const after = namesOf(before).includes(selectedName.peek()) ? selectedName.peek() : before.result;
      name = freeName(before, operation.id);
      return withNewNode(before, after, name, operation);
    });
    selectedName.value = name;
  });
}

/** A node that is still named after its operation takes the new one's name. */
export function changeOperation(operation: MorphOperation): void {
  const name = selectedName.peek();
  let renamed = name;
  batch(() => {
    edit(`Change to ${operation.title}`, (before) => {
      const old = nodeOf(before, name)?.op;
      if (old !== operation.id && name.replace(/_\d+$/, '') === old) {
        renamed = freeName(before, operation.id);
      }
      return rename(withOperation(before, name, operation), name, renamed);
    });
    selectedName.value = renamed;
  });
}

export function renameSelected(name: string, to: string): void {
  const present = recipe.peek();
  if (present && to !== name && namesOf(present).includes(to)) {
    refuse(`There is a box named ${to} already.`);
  } else if (to) {
    batch(() => {
      const isSelected = selectedName.peek() === name;
      edit(`Rename ${name}`, (before) => rename(before, name, to));
      selectedName.value = isSelected ? to : selectedName.peek();
    });
  }
}

export function deleteSelected(): void {
  const name = selectedName.peek();
  const present = recipe.peek();
  if (present && remove(present, name) === present) {
    refuse('A morph needs an input. Swap this one for another model instead.');
  } else if (present) {
    batch(() => {
      edit(`Delete ${name}`, (before) => remove(before, name));
      selectedName.value = sourcesOf(nodeOf(present, name))[0] ?? selectedName.peek();
    });
  }
}

export function duplicateSelected(): void {
  const present = recipe.peek();
  if (present) {
    const { recipe: after, copy } = duplicate(present, selectedName.peek());
    batch(() => {
      edit(`Duplicate ${selectedName.peek()}`, () => after);
      selectedName.value = copy;
    });
  }
}

export async function scopeToSelection(): Promise<void> {
  const name = selectedName.peek();
  const line = inspection.line.peek();
  const where = await scopeOfSelection();
  if (!where) {
    refuse('Select a layer, a tensor, a region or a value first, or set a filter.');
  } else if (line === inspection.line.peek()) {
    edit('Set the scope', (before) => changeNode(before, name, (node) => ({ ...node, where })));
  }
}
