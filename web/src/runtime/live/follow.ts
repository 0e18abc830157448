// Brings the stage to a pause, and keeps it at the newest step of the probe that is followed.
import { effect, signal, untracked } from '@preact/signals';
import type { LiveProbe } from '../../api/types';
import { inspection } from '../../context';
import { exchangeStep, referenceOf, run, wantedStep } from '../state';
import { showRuntimePanel } from './reveal';
import { isConnected, isKnown, isShown, probes } from './state';

/** The least time between two steps on the stage, in milliseconds. A fast run skips those between. */
const followingPace = 500;

/** The id of the probe whose newest step is shown. */
export const followed = signal<string | undefined>(undefined);

/** For each probe, the news that the stage has caught up with. */
const caughtUp = new Map<string, string>();
const greeted = new Set<string>();
let isMoving = false;
/** Runs that were over before the page loaded are left alone. */
let hasLookedBefore = false;

/** The end of a run is news too, though it brings no step. */
function newsOf({ written, state }: LiveProbe): string {
  return `${written} ${state === 'ended'}`;
}

/** Shows a probe's newest step, and the capture that it is paused at. */
export async function showProbe(probe: LiveProbe): Promise<void> {
  const open = run.peek();
  const capture = probe.pause?.capture ?? '';
  caughtUp.set(probe.id, newsOf(probe));
  if (open?.file !== probe.file) {
    await inspection.openAt(referenceOf({ file: probe.file, weights: '' }, probe.step), capture, {});
  } else if ((await exchangeStep(probe.step)) && capture) {
    await inspection.select(capture);
  }
}

function isBehind(probe: LiveProbe): boolean {
  return probe.written > 0 && newsOf(probe) !== caughtUp.get(probe.id);
}

/** While the stage holds one pause, another probe's waits in the list. */
function nextToShow(): LiveProbe | undefined {
  const all = probes.peek();
  const held = all.find((probe) => probe.pause && isShown(probe));
  const wanting = held
    ? [held]
    : [...all.filter(({ pause }) => pause), ...all.filter(({ id }) => id === followed.peek())];
  return wanting.find(isBehind);
}

async function catchUp(): Promise<void> {
  isMoving = true;
  try {
    for (let probe = nextToShow(); probe; probe = nextToShow()) {
      const isFirst = !isShown(probe);
      followed.value = probe.id;
      await showProbe(probe);
      if (probe.pause || isFirst) {
        showRuntimePanel();
      }
      if (!probe.pause) {
        await new Promise((resolve) => setTimeout(resolve, followingPace));
      }
    }
  } finally {
    isMoving = false;
  }
}

/** A new probe takes the stage from the start page and from an earlier live run, but not from other work. */
function greet(probe: LiveProbe): void {
  const { model, opening } = inspection;
  const isFree = (!model.peek() && !opening.peek() && !location.hash.slice(1)) || followed.peek() !== undefined;
  const isTaken = probes.peek().some((other) => other.id === followed.peek() && isConnected(other));
  greeted.add(probe.id);
  if (isFree && !isTaken && (isConnected(probe) || hasLookedBefore)) {
    followed.value = probe.id;
  }
}

export function follow(probe: LiveProbe | undefined): void {
  if (probe) {
    caughtUp.delete(probe.id);
  }
  followed.value = probe?.id;
}

export function startFollowing(): void {
  effect(() => {
    const all = probes.value;
    if (!isKnown.value) {
      return;
    }
    void followed.value;
    untracked(() => {
      all.filter(({ id }) => !greeted.has(id)).forEach(greet);
      hasLookedBefore = true;
      if (!isMoving) {
        void catchUp();
      }
    });
  });
  // The user takes over by scrubbing, or by opening something else.
  let shownFile: string | undefined;
  effect(() => {
    const left = shownFile;
    shownFile = run.value?.file;
    const file = probes.peek().find(({ id }) => id === followed.peek())?.file;
    if (wantedStep.value !== undefined || (file !== undefined && left === file && shownFile !== file)) {
      followed.value = undefined;
    }
  });
}
