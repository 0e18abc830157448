import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals';
import type { Figures, Pending } from '../../../api/types';
import { operandOf } from '../../../context/spot';
import { Store } from '../data/store';
import type { Subject } from '../data/subject';
import { absentShading, chosenLimits, chosenMode, chosenScale, setDial, setMode, settingOf } from '../settings';
import { hasOnlyTiles } from '../tiles-only';
import { shadingsOf } from './change';
import { selectedLines, selectWithLines } from './lines';
import type { Derived, Mode } from './mode';
import { AUTO, modes, originOf } from './modes';
import type { Wishes } from './ranges';
import { PROBABILITIES } from './shading';

/** The chosen shading as it applies to one tensor, and what that needs from the engine before it can be drawn. */
export class Choice {
  /** The costs that the user has agreed to. */
  private readonly agreed = signal<readonly string[]>([]);
  private readonly derivations: Store<string, Derived>;
  private readonly origin: ReturnType<typeof originOf>;

  constructor(
    private readonly subject: Subject,
    private readonly figures: ReadonlySignal<Figures | undefined>,
    failed: (error: unknown) => void,
  ) {
    this.origin = originOf(subject.address);
    this.derivations = new Store({
      id: String,
      load: (_, signal) => this.derive(signal),
      failed,
      capacity: 1,
      lanes: 1,
    });
  }

  /** Why Auto stands in for the mode that was chosen. */
  readonly refusal = computed(() => {
    if (absentShading.value) {
      return `No installed plugin has ${absentShading.value}.`;
    }
    const reason = this.whyNot(chosenMode.value);
    return reason && `${chosenMode.value.label} ${reason}.`;
  });

  readonly mode = computed(() => this.origin?.mode ?? (this.refusal.value ? AUTO : chosenMode.value));

  readonly shadings = computed(() => {
    const { attention, change } = this.subject.tensor;
    return attention && this.mode.value === AUTO ? PROBABILITIES : shadingsOf(this.mode.value, change !== undefined);
  });

  /** The tensor in whose units the blocks are shown, if they are not in their own. */
  readonly relativeTo = computed(() => (this.mode.value.far.isRelative ? this.subject.tensor.change?.a : undefined));

  readonly setting = computed(() => {
    const { dial } = this.mode.value;
    return dial ? settingOf(dial, this.subject.tensor.layout) : 0;
  });

  /** It changes whenever another thing is to be shown. */
  readonly id = computed(() => `${this.mode.value.id}/${this.setting.value}`);

  private readonly answer = computed(() => this.derivations.values.value.get(this.id.value));

  /** The analysis that waits for the user's word. */
  readonly toConfirm = computed<Pending | undefined>(() => {
    const pending = this.answer.value?.detail.pending;
    return pending?.costly && !this.agreed.value.includes(pending.cost) ? pending : undefined;
  });

  readonly derived = computed(() => (this.toConfirm.value ? undefined : this.answer.value));

  readonly counted = computed(() => {
    const figures = this.figures.value;
    return figures && this.mode.value.counts?.(this.setting.value, figures);
  });

  /** Whether it is known what to draw. */
  readonly isReady = computed(() => {
    const { derive, counts, coloring } = this.mode.value;
    return derive ? this.derived.value !== undefined : !(counts || coloring) || this.figures.value !== undefined;
  });

  readonly busy = computed(() => this.derivations.busy.value);

  readonly wishes = computed<Wishes>(() => {
    const figures = this.figures.value;
    const coloring = figures && this.mode.value.coloring?.(this.setting.value, figures);
    return { scale: chosenScale.value, limits: chosenLimits.value, coloring };
  });

  /** Follows the URL, until the function that it returns is called. */
  start(): () => void {
    const stop = effect(() => {
      const wanted = this.mode.value.derive ? [this.id.value] : [];
      untracked(() => this.derivations.want(wanted));
    });
    return () => {
      stop();
      this.derivations.want([]);
    };
  }

  retry(): void {
    this.derivations.retry();
  }

  confirm(): void {
    const pending = this.toConfirm.value;
    if (pending) {
      this.agreed.value = [...this.agreed.value, pending.cost];
    }
  }

  /** The modes that the menu lists. */
  get listed(): Mode[] {
    return modes.all.value.filter((mode) => mode.isFor?.(this.subject.tensor) ?? true);
  }

  whyNot(mode: Mode): string | undefined {
    if (hasOnlyTiles(this.subject.tensor) && (mode.derive || mode.opens || mode.counts)) {
      return `needs the values, which ${this.subject.tensor.indexOnly ? 'are not fetched' : 'were not captured'}`;
    }
    return this.origin && !mode.isFor ? undefined : mode.whyNot?.(this.subject.tensor);
  }

  /** A mode that opens a node of its own goes there, and any other comes back from it. */
  async choose(mode: Mode): Promise<void> {
    const left = this.origin?.mode.pairs;
    const axis = mode.pairs ?? left ?? 'rows';
    // In a correlation, a row and the column of the same number stand for the same line.
    const paired = left === axis ? (selectedLines('rows') ?? selectedLines('cols')) : undefined;
    const lines = left ? paired : selectedLines(axis);
    if (mode.opens) {
      const operand = operandOf(this.origin?.reference ?? this.subject.address);
      await selectWithLines(`=${operand}${mode.opens}`, axis, lines);
      return;
    }
    setMode(mode);
    if (this.origin) {
      await selectWithLines(this.origin.reference, axis, lines);
    }
  }

  /** The next mode that shows the tensor in place. */
  next(): Mode {
    const all = modes.all.value;
    const later = all.slice(all.indexOf(this.mode.value) + 1);
    return later.find((mode) => !mode.opens && !this.whyNot(mode)) ?? AUTO;
  }

  /** Moves the dial to its next stop. */
  turn(direction: 1 | -1): void {
    const { dial } = this.mode.value;
    const stops = dial?.stops(this.subject.tensor.layout) ?? [];
    const now = this.setting.value;
    const stop = direction > 0 ? stops.find((each) => each > now) : stops.findLast((each) => each < now);
    if (dial && stop !== undefined) {
      setDial(dial, stop);
    }
  }

  private async derive(signal: AbortSignal): Promise<Derived> {
    const { derive, label } = this.mode.peek();
    if (!derive) {
      throw new Error(`${label} derives no tensor`);
    }
    return derive(this.subject, this.setting.peek(), signal);
  }
}
