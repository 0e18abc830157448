import { batch, effect, signal } from '@preact/signals';

/** Draws in the next animation frame, on request. Whatever signal a drawing reads asks for the next when it changes. */
export class DrawLoop {
  readonly isDue = signal(false);
  private isStopped = false;
  private stopWatching: (() => void) | undefined;

  constructor(private readonly draw: () => void) {}

  request(): void {
    if (!this.isDue.peek() && !this.isStopped) {
      this.isDue.value = true;
      requestAnimationFrame(() => this.drawWatching());
    }
  }

  stop(): void {
    this.isStopped = true;
    this.stopWatching?.();
  }

  private drawWatching(): void {
    if (this.isStopped) {
      return;
    }
    let hasDrawn = false;
    this.stopWatching?.();
    batch(() => {
      this.isDue.value = false;
      this.stopWatching = effect(() => {
        if (hasDrawn) {
          this.request();
        } else {
          hasDrawn = true;
          this.draw();
        }
      });
    });
  }
}
