import { type ReadonlySignal, signal } from '@preact/signals';

/** Things of one kind that features add to the workbench, in the order of their arrival. */
export class Registry<T extends { id: string }> {
  private readonly items = signal<readonly T[]>([]);
  readonly all: ReadonlySignal<readonly T[]> = this.items;

  /** Adds items, and returns what removes them again. */
  register(...added: T[]): () => void {
    const taken = added.find((item) => this.items.peek().some((other) => other.id === item.id));
    if (taken) {
      throw new Error(`${taken.id} is already registered`);
    }
    this.items.value = [...this.items.peek(), ...added];
    return () => {
      this.items.value = this.items.peek().filter((item) => !added.includes(item));
    };
  }

  get(id: string): T | undefined {
    return this.items.value.find((item) => item.id === id);
  }
}
