import { expect, test } from 'vitest';
import { UndoStack } from './undo';

test('a run of edits is one step, until it ends or its label changes', () => {
  const stack = new UndoStack<number>();
  stack.record('weight', 0, true);
  stack.record('weight', 1, true);
  stack.endRun();
  stack.record('weight', 2, true);
  stack.record('density', 3, true);
  stack.record('density', 4, true);
  expect([stack.undo(5), stack.undo(3), stack.undo(2), stack.undo(0)]).toEqual([3, 2, 0, 0]);
  expect([stack.undoLabel.value, stack.redoLabel.value]).toEqual([undefined, 'weight']);
  expect([stack.redo(0), stack.redo(2), stack.redo(3), stack.redo(5)]).toEqual([2, 3, 5, 5]);
});

test('an edit after undoing is a step of its own, and ends redoing', () => {
  const stack = new UndoStack<number>();
  stack.record('weight', 0, true);
  stack.endRun();
  stack.record('weight', 1, true);
  stack.undo(2);
  stack.record('weight', 1, true);
  expect(stack.redoLabel.value).toBeUndefined();
  expect([stack.undo(7), stack.undo(1)]).toEqual([1, 0]);
});
