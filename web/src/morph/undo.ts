import { computed, signal } from '@preact/signals';

interface Step<T> {
  label: string;
  /** What undoing, or redoing, the step brings back. */
  state: T;
}

const mostSteps = 200;

/** The steps that led to the present state, and those that were undone. */
export class UndoStack<T> {
  private readonly done = signal<readonly Step<T>[]>([]);
  private readonly undone = signal<readonly Step<T>[]>([]);
  /** The label of the run of edits that is going on, such as a drag. */
  private run: string | undefined;

  readonly undoLabel = computed(() => this.done.value.at(-1)?.label);
  readonly redoLabel = computed(() => this.undone.value.at(-1)?.label);

  /** Notes the state before an edit. Edits that coalesce are one step until the label changes or the run ends. */
  record(label: string, before: T, coalesce = false): void {
    if (!coalesce || this.run !== label) {
      this.done.value = [...this.done.peek(), { label, state: before }].slice(-mostSteps);
    }
    this.undone.value = [];
    this.run = coalesce ? label : undefined;
  }

  endRun(): void {
    this.run = undefined;
  }

  undo(present: T): T {
    return this.shift(this.done, this.undone, present);
  }

  redo(present: T): T {
    return this.shift(this.undone, this.done, present);
  }

  clear(): void {
    this.endRun();
    this.done.value = [];
    this.undone.value = [];
  }

  private shift(from: typeof this.done, to: typeof this.done, present: T): T {
    const step = from.peek().at(-1);
    if (!step) {
      return present;
    }
    this.endRun();
    from.value = from.peek().slice(0, -1);
    to.value = [...to.peek(), { label: step.label, state: present }];
    return step.state;
  }
}
