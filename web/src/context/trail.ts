import { computed, signal } from '@preact/signals';
import { formatPlace, type Place, parsePlace } from './place';

/** What is kept with each entry of the browser's history. It survives a reload. */
interface Entry {
  index: number;
  /** The highest index known when the entry was last shown. */
  last: number;
  /** The user was only moving past this place, so the next such place takes its entry. */
  passing: boolean;
}

// Browsers refuse a page that rewrites its URL on every frame of a drag.
const rewriteDelay = 120;

/** The places visited. It is the browser's own history, so its buttons and ours agree. */
export class Trail {
  private readonly entry = signal<Entry>(history.state ?? { index: 0, last: 0, passing: false });
  private unwritten: Place | undefined;
  private isResting = false;
  private timer = 0;

  readonly canGoBack = computed(() => this.entry.value.index > 0);
  readonly canGoForward = computed(() => this.entry.value.index < this.entry.value.last);

  /** Calls arrive with the present place, then with each that the browser moves to. */
  follow(arrive: (place: Place, passing: boolean) => void): void {
    const announce = (): void => {
      history.replaceState(this.entry.value, '');
      arrive(parsePlace(location.hash), this.entry.value.passing);
    };
    addEventListener('popstate', () => {
      this.unwritten = undefined;
      const { index, last } = this.entry.value;
      // A link pasted into the address bar makes a new entry, which has no state yet.
      const pasted = { index: index + 1, last: index + 1, passing: false };
      this.entry.value = history.state ? { ...history.state, last } : pasted;
      announce();
    });
    addEventListener('beforeunload', () => this.flush());
    announce();
  }

  /** Records a move to another place. */
  advance(place: Place, passing: boolean): void {
    const entry = this.entry.peek();
    if (entry.passing && passing) {
      this.amend(place);
      return;
    }
    this.flush();
    this.entry.value = { index: entry.index + 1, last: entry.index + 1, passing };
    history.pushState(this.entry.peek(), '', formatPlace(place));
  }

  /** Rewrites the present entry: at once, or after a short rest if it has just been rewritten. */
  amend(place: Place, passing = this.entry.peek().passing): void {
    this.entry.value = { ...this.entry.peek(), passing };
    this.unwritten = place;
    if (!this.isResting) {
      this.flush();
    }
  }

  /** The URL of the present place. */
  link(): string {
    this.flush();
    return location.href;
  }

  go(steps: number): void {
    this.flush();
    history.go(steps);
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.isResting = this.unwritten !== undefined;
    if (this.unwritten) {
      history.replaceState(this.entry.peek(), '', formatPlace(this.unwritten));
      this.unwritten = undefined;
      this.timer = window.setTimeout(() => this.flush(), rewriteDelay);
    }
  }
}
