// The models that Compare With… offers.
import { useEffect } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api } from '../api/client';
import type { Choice, Model } from '../api/types';
import { engine } from '../context';
import { isReadOnly } from '../context/readOnly';
import { isProjectFile } from '../context/spot';
import { formatBytes, formatPlural } from '../ui/format';

export interface Shelf {
  title: string;
  choices: Choice[];
  /** Its models came before the shown one, so they take the place of A. */
  isOlder?: boolean;
}

/** The folder that holds a local model. */
function parentOf(ref: string): string | undefined {
  return /^(\/|[A-Za-z]:\\)/.test(ref) ? ref.replace(/(?<=.)[\\/]?[^\\/]*$/, '') : undefined;
}

function basesOf(model: Model | undefined): Choice[] {
  const named = model?.card.find(({ label }) => /^base[ _]model$/i.test(label))?.value.split(/,\s*/) ?? [];
  return named.map((ref) => ({ ref, label: ref, detail: 'named by the model card' }));
}

/** Each model is on the first shelf that has it. */
export function useShelves(model: Model | undefined, own: string): Shelf[] {
  useEffect(() => void engine.refreshStart(), []);
  const parent = isReadOnly.value ? undefined : parentOf(own);
  const folder = useAnswer([parent], parent ? (signal) => api.folder(parent, signal) : undefined).value;
  const neighbours = (folder?.entries ?? [])
    .filter(({ isFolder, isModel }) => isModel || !isFolder)
    .map(({ path, name, isFolder, bytes }) => ({ ref: path, label: name, detail: isFolder ? '' : formatBytes(bytes) }));
  const open = (engine.status.value?.models ?? []).map(({ ref, label, tensors }) => {
    return { ref, label, detail: formatPlural(tensors, 'tensor') };
  });
  const single = model?.sides ? undefined : model;
  const shelves: Shelf[] = [
    { title: 'Its base, as A', choices: basesOf(single), isOlder: true },
    { title: 'Open models', choices: open },
    {
      title: 'Checkpoints here',
      choices: single?.checkpoints.filter(({ label }) => label !== single.checkpoint) ?? [],
    },
    { title: 'Demos', choices: own === '' || own.startsWith('demo:') ? (engine.start.value?.demos ?? []) : [] },
    { title: 'Recent', choices: engine.start.value?.recents ?? [] },
    { title: 'In the same folder', choices: neighbours },
  ];
  const seen = new Set([own]);
  const isNew = ({ ref }: Choice) => !seen.has(ref) && seen.add(ref) && !isProjectFile(ref) && !ref.includes(' .. ');
  const offered = isReadOnly.value ? [{ title: 'Served here', choices: engine.start.value?.served ?? [] }] : shelves;
  return offered.map((shelf) => ({ ...shelf, choices: shelf.choices.filter(isNew) }));
}
