import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { readDiskCaches, readPerformance } from '../api/performance';
import { activeLayout } from '../shell/layout';
import { Loading, ProblemState } from '../ui/states';
import { stepFocus } from '../ui/stepping';
import { BackendTable } from './Backends';
import { DiskTable, MemoryTable } from './Caches';
import { JobTable } from './JobTable';
import { isPageVisible, usePolled } from './polling';
import { Tracks } from './Tracks';

export const performancePanelId = 'performance';

/** Milliseconds between two looks. Measuring the disk takes a look at every file of the cache. */
const PAUSES = { scheduler: 500, disk: 5000 };

export function PerformancePanel(): JSX.Element {
  const isOnScreen = isPageVisible.value && (activeLayout.value?.visible.value.has(performancePanelId) ?? false);
  const { value: shown, problem } = usePolled(readPerformance, PAUSES.scheduler, isOnScreen);
  const disk = usePolled(readDiskCaches, PAUSES.disk, isOnScreen);
  /** The id of the job that is pointed at, in the table or on the timeline. */
  const marked = useSignal<number | undefined>(undefined);
  return (
    <div
      class="performance number"
      role="toolbar"
      aria-orientation="vertical"
      tabIndex={-1}
      data-focus
      onKeyDown={stepFocus}
    >
      {problem && <ProblemState problem={problem} />}
      {!problem && !shown && <Loading label="Asking the scheduler" />}
      {shown && (
        <>
          <div class="performance-work">
            <Tracks shown={shown} marked={marked} />
            <JobTable shown={shown} marked={marked} />
          </div>
          <div class="performance-caches">
            <BackendTable backends={shown.backends} />
            <MemoryTable memory={shown.memory} />
            <DiskTable answer={disk} />
          </div>
        </>
      )}
    </div>
  );
}
