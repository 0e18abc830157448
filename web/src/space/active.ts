import { signal } from '@preact/signals';
import type { Stage } from './stage';

/** The stage on screen, which the commands act on. */
export const activeStage = signal<Stage | undefined>(undefined);
