const pause = 500;

/** Waits, for all who ask meanwhile, until an engine that has gone answers again, as when a tunnel is restored. */
export class Outage {
  private waiting: Promise<boolean> | undefined;

  constructor(private readonly engineAnswers: () => Promise<boolean>) {}

  /** Resolves to false if the engine was there all along. It rejects as soon as the signal is aborted. */
  outlast(signal: AbortSignal | undefined): Promise<boolean> {
    this.waiting ??= this.watch();
    const waiting = this.waiting;
    return new Promise((resolve, reject) => {
      const abandon = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', abandon);
      void waiting.then(resolve).finally(() => signal?.removeEventListener('abort', abandon));
    });
  }

  private async watch(): Promise<boolean> {
    let wasGone = false;
    while (!(await this.engineAnswers())) {
      wasGone = true;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    this.waiting = undefined;
    return wasGone;
  }
}
