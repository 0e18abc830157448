import { computed, effect } from '@preact/signals';
import { fetchNorms, fetchTokens, type NormsQuery, type TokensQuery } from '../../../api/region';
import type { Norms, Token } from '../../../api/types';
import { Store } from '../data/store';
import { rulerTicks } from '../drawing/rulers';
import { laneOf } from '../edges';
import { AXES, type Axis } from '../geometry/axis';
import type { Heatmap } from '../heatmap';
import { binsInView, PAGE_BINS, type Run, runsOver, wholeRun } from './norms';
import type { Strip } from './strips';

/** Tokens are fetched for this many ticks at a time. */
const TOKEN_PAGE = 64;

function normsId({ matrix, axis, first, count }: NormsQuery): string {
  return `${matrix}/${axis}/${first}/${count}`;
}

function tokenPagesOf(ticks: readonly number[]): TokensQuery[] {
  const [first = 0, second] = ticks;
  const step = second === undefined ? 1 : second - first;
  const pages = new Set(ticks.map((tick) => Math.floor(tick / step / TOKEN_PAGE)));
  return [...pages].map((page) => ({ first: page * TOKEN_PAGE * step, count: TOKEN_PAGE, step }));
}

/** What the lanes around the picture show, loaded as the camera moves. */
export class Margins {
  private readonly norms: Store<NormsQuery, Norms>;
  private readonly tokenPages: Store<TokensQuery, Token[]>;
  /** What the tensor had before its model was edited. It stands in until this one's is loaded. */
  private inherited = { norms: new Map<string, Norms>(), tokens: [] as Token[] };
  readonly edges = computed(() => this.heatmap.edges.value);
  readonly busy = computed(() => this.norms.busy.value || this.tokenPages.busy.value);

  constructor(
    private readonly heatmap: Heatmap,
    modelId: string,
    failed: (error: unknown) => void,
  ) {
    const { address } = heatmap.subject;
    this.norms = new Store({
      id: normsId,
      load: (query, signal) => fetchNorms(modelId, address, query, signal),
      failed,
      capacity: 64,
      lanes: 1,
    });
    this.tokenPages = new Store({
      id: ({ first, step }) => `${first}/${step}`,
      load: async (query, signal) => (await fetchTokens(modelId, address, query, signal)).tokens,
      failed,
      capacity: 32,
      lanes: 1,
    });
  }

  readonly tokens = computed<ReadonlyMap<number, Token>>(() => {
    const loaded = [...this.tokenPages.values.value.values()].flat();
    const tokens = loaded.length > 0 ? loaded : this.inherited.tokens;
    return new Map(tokens.map((token) => [token.id, token]));
  });

  readonly strips = computed(() => AXES.flatMap((axis) => this.stripOf(axis) ?? []));

  /** It must be called before anything is read. */
  inherit(before: Margins): void {
    const norms = new Map([...before.inherited.norms, ...before.norms.values.peek()]);
    this.inherited = { norms, tokens: [...before.tokens.peek().values()] };
  }

  /** Loads what the view needs, until the function that it returns is called. */
  start(): () => void {
    const stopLoading = effect(() => {
      const view = this.heatmap.view.value;
      const edges = this.edges.value;
      const having = (kind: 'norms' | 'tokens') => AXES.filter((axis) => laneOf(edges, axis, kind));
      if (view) {
        const runsOf = (axis: Axis) => [wholeRun(view[axis].cells), ...runsOver(view[axis])];
        this.norms.want(having('norms').flatMap((axis) => runsOf(axis).map((run) => this.queryOf(axis, run))));
        this.tokenPages.want(having('tokens').flatMap((axis) => tokenPagesOf(rulerTicks(edges, view, axis))));
      }
    });
    // What failed is tried again when the picture is, or when an overlay is switched.
    const stopRetrying = effect(() => {
      if (this.edges.value && !this.heatmap.problem.value) {
        this.norms.retry();
        this.tokenPages.retry();
      }
    });
    return () => {
      stopLoading();
      stopRetrying();
      this.norms.want([]);
      this.tokenPages.want([]);
    };
  }

  private queryOf(axis: Axis, run: Run): NormsQuery {
    return { matrix: this.heatmap.matrix.value, axis, ...run, bins: PAGE_BINS };
  }

  private stripOf(axis: Axis): Strip | undefined {
    const track = this.heatmap.view.value?.[axis];
    const lane = laneOf(this.edges.value, axis, 'norms');
    const pageOf = (run: Run) => {
      const id = normsId(this.queryOf(axis, run));
      return this.norms.values.value.get(id) ?? this.inherited.norms.get(id);
    };
    const whole = track && pageOf(wholeRun(track.cells));
    if (!track || !lane || !whole) {
      return undefined;
    }
    const pages = runsOver(track).map(pageOf);
    // The whole axis stands in until every finer page is there.
    const shown = pages.every((page) => page !== undefined) ? pages : [whole];
    const isChange = this.heatmap.subject.tensor.change !== undefined;
    return { axis, lane, whole, bins: binsInView(shown, track), isChange };
  }
}
