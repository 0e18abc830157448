import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { cancelJob } from '../api/analysis';
import { api, problemOf } from '../api/client';
import { MorphApi } from '../api/morph';
import type { MorphState, MorphWritten, Problem } from '../api/types';
import { pairRef } from '../compare/pair';
import { engine, inspection } from '../context';
import { Dialog } from '../ui/Dialog';
import { Facts } from '../ui/Facts';
import { formatBytes, formatPlural, formatValue } from '../ui/format';
import { ProblemNote } from '../ui/states';
import { TaskList } from '../widgets/TaskList';
import { Curable } from './Curable';
import { asksToReplace, settledMorph } from './saving';
import { draft } from './state';

const isOpen = signal(false);

export function askToMaterialise(): void {
  isOpen.value = true;
}

function close(): void {
  isOpen.value = false;
}

/** How long an answer that is already on its way has to arrive, in milliseconds. */
const lastChance = 300;

/**
 * A stop can come too late, and only the engine's answer tells. So the job is cancelled and the request is kept, unless
 * it is at an earlier stage, in which nothing is written.
 */
async function stopWriting(folder: string, request: AbortController): Promise<void> {
  const label = `Writing ${folder.split(/[\\/]/).findLast(Boolean)}`;
  try {
    const job = (await api.status()).tasks.find((task) => task.label === label);
    if (job) {
      return await cancelJob(job.id);
    }
  } catch {
    // The job has just ended, or the engine is gone.
  }
  setTimeout(() => request.abort(), lastChance);
}

function Notices({ notices }: { notices: readonly Problem[] }): JSX.Element | null {
  return notices.length === 0 ? null : (
    <section class="sheet-notices" aria-label="Notices">
      {notices.map((problem, place) => (
        <Curable key={place} problem={problem} recipe={draft.recipe.value} isNotice />
      ))}
    </section>
  );
}

function Report({ written }: { written: MorphWritten }): JSX.Element {
  const { folder, files, bytes, seconds, notices } = written;
  const first = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => first.current?.focus(), []);
  const go = (ref: string): void => {
    close();
    void inspection.openAt(ref, inspection.place.peek().node, {});
  };
  const facts = [
    { label: 'Size', value: `${formatBytes(bytes)}, in ${formatValue(seconds, 2)} s` },
    { label: 'Files', value: files.join(', ') },
  ];
  return (
    <form onSubmit={(event) => event.preventDefault()}>
      <h2>The model is written{notices.length > 0 && `, with ${formatPlural(notices.length, 'notice')}`}</h2>
      <Facts facts={[{ label: 'Folder', value: folder }]} copyable />
      <Facts facts={facts} />
      <Notices notices={notices} />
      {notices.length === 0 && <p class="muted">It has no new NaN or Inf, and nothing overflowed its type.</p>}
      <footer>
        <span class="spacer" />
        <button type="button" class="button" onClick={close}>
          Close
        </button>
        <button
          type="button"
          class="button"
          onClick={() => go(pairRef(draft.evaluated.peek()?.model.ref ?? '', folder))}
        >
          Compare with the preview
        </button>
        <button type="button" class="button primary" ref={first} onClick={() => go(folder)}>
          Open it
        </button>
      </footer>
    </form>
  );
}

function Plan({ state }: { state: MorphState }): JSX.Element {
  const { tensors, bytes, shards, download, inputs } = state;
  const changed = inputs.filter(({ pin }) => pin === 'changed').map(({ name }) => name);
  const facts = [
    {
      label: 'Size',
      value: `${formatBytes(bytes)} in ${formatPlural(shards, 'shard')}, ${formatPlural(tensors, 'tensor')}`,
    },
    { label: 'Type', value: draft.recipe.value?.output?.dtype ?? 'as the leading model' },
    { label: 'Download', value: download > 0 ? `${formatBytes(download)} of its inputs` : 'nothing' },
    ...(changed.length > 0 ? [{ label: 'Changed', value: `${changed.join(', ')}, since the recipe pinned it` }] : []),
  ];
  return <Facts facts={facts} />;
}

interface Attempt {
  running?: AbortController;
  isStopping?: boolean;
  wasCancelled?: boolean;
  problem?: Problem;
  /** The folder holds a checkpoint that may be replaced. */
  isTaken?: boolean;
  written?: MorphWritten;
}

function Form({ state }: { state: MorphState }): JSX.Element {
  const folder = useSignal(state.folder);
  const attempt = useSignal<Attempt>({});
  /** What the user has allowed for this folder. */
  const consent = useRef({ replace: false, repin: false });
  useLayoutEffect(
    () => () => {
      attempt.peek().running?.abort();
      close();
    },
    [],
  );

  const write = async (allowed: Partial<typeof consent.current> = {}): Promise<void> => {
    const running = new AbortController();
    consent.current = { ...consent.current, ...allowed };
    attempt.value = { running };
    try {
      const { model } = await settledMorph();
      const request = { folder: folder.peek().trim(), ...consent.current };
      attempt.value = { written: await new MorphApi(model.id).write(request, running.signal) };
    } catch (error) {
      attempt.value = attempt.peek().isStopping
        ? { wasCancelled: true }
        : { problem: problemOf(error), isTaken: asksToReplace(error) };
    }
  };
  const { running, isStopping, wasCancelled, problem, isTaken, written } = attempt.value;
  const stop = (): void => {
    if (running && !isStopping) {
      attempt.value = { running, isStopping: true };
      void stopWriting(folder.peek().trim(), running);
    }
  };
  // Escape comes with its event. A stray click outside does not, and must not cost the user a long job.
  const dismiss = (cancelled?: Event) => (cancelled || !running) && close();
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!running && folder.peek().trim()) {
      void write();
    }
  };
  const offer = (isAsked: boolean | undefined, words: string, allowed: Partial<typeof consent.current>) =>
    isAsked && (
      <button type="button" class="button" onClick={() => write(allowed)}>
        {words}
      </button>
    );

  return (
    <Dialog label="Materialise" class="ask materialise" onClose={dismiss}>
      {written ? (
        <Report written={written} />
      ) : (
        <form onSubmit={submit}>
          <h2>Materialise the morph</h2>
          <p class="ask-about muted">
            A new folder on the machine that runs tmorph, with the weights, config, tokenizer and recipe. It appears
            whole or not at all.
          </p>
          <input
            class="field mono"
            aria-label="Folder"
            spellcheck={false}
            autocomplete="off"
            readOnly={running !== undefined}
            value={folder.value}
            onInput={(event) => {
              folder.value = event.currentTarget.value;
              consent.current.replace = false;
              attempt.value = {};
            }}
          />
          <Plan state={state} />
          {!running && <Notices notices={state.notices.map((notice) => notice.problem)} />}
          {problem && <ProblemNote problem={problem} />}
          {running && (
            <div class="jobs" role="status">
              {engine.status.value?.tasks.length ? (
                <TaskList cancellable={false} />
              ) : (
                <p class="item muted">Starting</p>
              )}
            </div>
          )}
          <footer>
            <span class="spacer faint">
              {isStopping && 'Stopping…'}
              {wasCancelled && 'Stopped. No part of a model is left behind.'}
            </span>
            <button type="button" class="button" onClick={running ? stop : close}>
              {running ? 'Stop writing' : 'Cancel'}
            </button>
            {offer(isTaken, 'Replace it', { replace: true })}
            {offer(
              problem && !consent.current.repin && /\b(re)?pin/.test(problem.cure),
              'Take the inputs as they are now',
              { repin: true },
            )}
            <button type="submit" class="button primary" disabled={running !== undefined || !folder.value.trim()}>
              {state.download > 0 ? `Download ${formatBytes(state.download)} and write` : 'Write'}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}

export function MaterialiseDialog(): JSX.Element | null {
  const state = draft.evaluated.value?.state;
  return isOpen.value && state ? <Form state={state} /> : null;
}
