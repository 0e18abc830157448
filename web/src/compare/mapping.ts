// The user's say in the alignment. Each change aligns the pair anew, and the project keeps it.
import { CompareApi } from '../api/compare';
import type { Mapping, Override } from '../api/types';
import { inspection } from '../context';
import { attempt } from '../context/attempt';
import { isReadOnly } from '../context/readOnly';
import { saveBlob } from '../ui/save';
import { pairRef, referenceIn, sides } from './pair';

function routes(): CompareApi {
  return new CompareApi(inspection.model.peek()?.id ?? '');
}

async function apply(change: (mapping: Mapping) => Mapping): Promise<void> {
  const pair = routes();
  const remapped = await pair.remap(change((await pair.comparison()).mapping));
  if (inspection.model.peek()?.ref === remapped.ref) {
    await inspection.reopen();
  }
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Edits take turns, so that a quick second click builds on the first. */
function edit(change: (mapping: Mapping) => Mapping): Promise<void> {
  const ref = inspection.model.peek()?.ref;
  const turn = lastEdit.then(() => (inspection.model.peek()?.ref === ref ? apply(change) : undefined));
  lastEdit = turn.catch(() => undefined);
  return turn;
}

function overlap(one: Override, other: Override): boolean {
  return (one.a !== '' && one.a === other.a) || (one.b !== '' && one.b === other.b);
}

/** The added ones replace whatever was said of the same tensors. */
function joined(present: readonly Override[], added: readonly Override[]): Override[] {
  return [...present.filter((old) => !added.some((fresh) => overlap(old, fresh))), ...added];
}

export function addOverrides(added: readonly Override[]): Promise<void> {
  return edit((mapping) => ({ ...mapping, overrides: joined(mapping.overrides, added) }));
}

export function removeOverride({ a, b }: Override): Promise<void> {
  return edit((mapping) => ({ ...mapping, overrides: mapping.overrides.filter((old) => old.a !== a || old.b !== b) }));
}

export async function acceptProposals(): Promise<void> {
  const { proposals } = await routes().comparison();
  if (proposals.length > 0) {
    await addOverrides(proposals.map(({ override }) => override));
  }
}

export function toggleSharedRows(): Promise<void> {
  return edit((mapping) => ({ ...mapping, sharedRows: !mapping.sharedRows }));
}

export async function saveMapping(): Promise<void> {
  const { name, content } = await routes().mappingFile();
  saveBlob(name, new Blob([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))]));
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split('base64,')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** The file's overrides join the present ones, so that loading loses none but those that it contradicts. */
async function load(file: File): Promise<void> {
  const loaded = await routes().readMappingFile({ name: file.name, content: await base64Of(file) });
  await edit(({ overrides, sharedRows }) => ({
    overrides: joined(overrides, loaded.overrides),
    sharedRows: sharedRows || loaded.sharedRows,
  }));
}

// Kept here, since a browser may collect an input that is not on the page before a file is chosen.
let chooser: HTMLInputElement | undefined;

export function chooseMappingFile(): void {
  chooser = document.createElement('input');
  chooser.type = 'file';
  chooser.accept = '.json';
  chooser.onchange = () => {
    const file = chooser?.files?.[0];
    if (file) {
      attempt(load(file));
    }
  };
  chooser.click();
}

/** Opens B → A at the same tensor. The mapping comes along, unless that pair has one of its own. */
export async function swapSides(): Promise<void> {
  const pair = sides.peek();
  if (!pair) {
    return;
  }
  const { mapping } = await routes().comparison();
  await inspection.openAt(pairRef(pair.b.ref, pair.a.ref), referenceIn('b'));
  if (isReadOnly.peek()) {
    return;
  }
  const isBlank = ({ overrides, sharedRows }: Mapping) => overrides.length === 0 && !sharedRows;
  if (sides.peek()?.a.ref === pair.b.ref && !isBlank(mapping) && isBlank((await routes().comparison()).mapping)) {
    await edit(() => ({ ...mapping, overrides: mapping.overrides.map((each) => ({ ...each, a: each.b, b: each.a })) }));
  }
}
