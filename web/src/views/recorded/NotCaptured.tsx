import type { JSX } from 'preact';
import type { Problem, Recorded } from '../../api/types';
import { showView } from '../../shell/activeView';
import { Cure, Empty } from '../../ui/states';

/** Stands in for a view that reads values, where a tensor has only statistics. Nothing is wrong with it. */
export function NotCaptured({ recorded, problem }: { recorded: Recorded; problem: Problem }): JSX.Element {
  return (
    <Empty title="The values were not captured">
      <p>
        The Inspector has the figures that were. <Cure text={`for this view, ${problem.cure}`} />
      </p>
      <div class="offers">
        {recorded.tiles && (
          <button type="button" class="button" onClick={() => showView('heatmap')}>
            Show the tiles
          </button>
        )}
        {recorded.channels && (
          <button type="button" class="button" onClick={() => showView('channels')}>
            Show the channels
          </button>
        )}
      </div>
    </Empty>
  );
}
