// Which view the stage shows, and the keys that move between dimensions.
import { computed } from '@preact/signals';
import { commands } from '../commands';
import { inspection } from '../context';
import { chooseView, DIMENSIONS, type Dimension, type View, views } from './views';

const viewParam = inspection.viewParam('view', 'model');

/** The ids of the views that have been left, the latest first. */
let recent: string[] = [];

export const offeredViews = computed(() => {
  const detail = inspection.detail.value;
  if (!detail) {
    return [];
  }
  const isLate = ({ isFirst }: View) => Number(isFirst?.(detail) === false);
  return views.all.value.filter(({ applies }) => applies(detail)).sort((a, b) => isLate(a) - isLate(b));
});

/** The view in the URL, or where that does not apply to the selection, another of its dimension. */
export const activeView = computed(() => {
  const offered = offeredViews.value;
  const wanted = views.get(viewParam.value ?? '');
  const detail = inspection.detail.value;
  const usual = offered.find(({ isDefault }) => detail && (isDefault?.(detail) ?? true));
  return (wanted && chooseView(offered, wanted.dimension, [wanted.id, ...recent])) ?? usual;
});

/** Changes the view and nothing else, so that the selection stays. */
export function showView(id: string): void {
  const left = activeView.peek()?.id;
  recent = left === undefined ? recent : [left, ...recent.filter((other) => other !== left)];
  viewParam.set(id);
}

/** Returns to the last view of a dimension. Within that dimension already, it moves on to the next view. */
export function showDimension(dimension: Dimension): void {
  const within = offeredViews.value.filter((view) => view.dimension === dimension);
  const place = within.findIndex((view) => view.id === activeView.value?.id);
  const next = place < 0 ? chooseView(within, dimension, recent) : within[(place + 1) % within.length];
  if (next) {
    showView(next.id);
  }
}

export function isOffered(dimension: Dimension): boolean {
  return offeredViews.value.some((view) => view.dimension === dimension);
}

// A dimension gets its key along with its first view.
views.all.subscribe((all) => {
  DIMENSIONS.forEach((dimension, place) => {
    const id = `view.${dimension}`;
    const isRegistered = commands.all.peek().some((command) => command.id === id);
    if (!isRegistered && all.some((view) => view.dimension === dimension)) {
      commands.register({
        id,
        title: `Show in ${dimension}, or the next ${dimension} view`,
        group: 'Views',
        key: String(place + 1),
        enabled: () => isOffered(dimension),
        run: () => showDimension(dimension),
      });
    }
  });
});
