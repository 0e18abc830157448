// What the engine knows of each mark. Nothing here downloads.
import { computed, effect, untracked } from '@preact/signals';
import { api, problemOf } from '../../api/client';
import { Lookup } from '../../api/lookup';
import { fetchRegion } from '../../api/region';
import type { Detail, Figure } from '../../api/types';
import { engine, inspection } from '../../context';
import { describeRegion } from '../../context/region';
import { expressionOf } from '../../context/spot';
import { formatSentence } from '../../ui/format';
import { describeContents, readableName } from '../../ui/health';
import { formatMark, isValue, type Mark, parseMarks } from './mark';

interface Reading {
  title: string;
  /** The value, the chief figures, or why there are none. */
  text: string;
  /** It is absent if the place cannot be read. */
  detail?: Detail;
  /** Of one value. */
  value?: number;
}

function describeFigures(figures: readonly Figure[]): string {
  const chief = figures.filter(({ id, value }) => ['rms', 'absmax'].includes(id) && value !== null);
  const faults = figures.filter(({ id, value }) => ['nan_count', 'inf_count'].includes(id) && value);
  return [...chief, ...faults].map(({ id, text }) => `${engine.metrics.value.get(id)?.label} ${text}`).join(' · ');
}

async function read(model: string, { address, region }: Mark, signal: AbortSignal): Promise<Reading> {
  const routes = api.model(model);
  const detail = await routes.detail(address, signal);
  const name = expressionOf(address) ?? readableName(detail.node);
  if (!region) {
    const { figures, covered, tensors } = await routes.figures(address, signal);
    const text = describeFigures(figures);
    const shown = text && covered < tensors ? `${text} (partial)` : text;
    return { title: name, text: shown || describeContents(detail.node), detail };
  }
  const title = `${name}, ${describeRegion(region)}`;
  if (detail.remoteBytes > 0) {
    return { title, text: 'not fetched', detail };
  }
  if (!isValue(region)) {
    return { title, text: describeFigures((await fetchRegion(model, address, region, signal)).figures), detail };
  }
  const { matrix, row, col } = region;
  const { index, text, exact } = await routes.scalar(address, { matrix, row, col }, signal);
  return { title: `${name}[${index.join(', ')}]`, text, detail, value: Number(exact) };
}

const readings = new Lookup<Reading>();
const modelId = computed(() => inspection.model.value?.id);

effect(() => {
  const model = modelId.value ?? '';
  void inspection.revision.value;
  const readOne = (mark: Mark, signal: AbortSignal): Promise<Reading> =>
    read(model, mark, signal).catch((error) => ({ title: mark.address, text: formatSentence(problemOf(error).cause) }));
  const readAll = (texts: readonly string[], signal: AbortSignal): Promise<Reading[]> =>
    Promise.all(texts.flatMap((text) => parseMarks(text, 1)).map((mark) => readOne(mark, signal)));
  untracked(() => readings.reset(model ? readAll : undefined, true));
});

/** It is undefined until the engine has answered. Reading it subscribes to it. */
export function readingOf(mark: Mark): Reading | undefined {
  return readings.of(formatMark(mark));
}
