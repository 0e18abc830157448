import type { JSX } from 'preact';
import type { ChangeCell, ChangeMap } from '../../api/types';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { formatPlural } from '../../ui/format';

export const MARKS: Record<NonNullable<ChangeCell['mark']>, { sign: string; words: string }> = {
  corrupted: { sign: '!', words: 'new NaN or Inf' },
  unreadable: { sign: '×', words: 'not comparable' },
  shape_changed: { sign: '≠', words: 'shape changed' },
  only_in_a: { sign: 'A', words: 'only in A' },
  only_in_b: { sign: 'B', words: 'only in B' },
};

const STATES = [
  { state: 'unchanged', sign: '', words: 'unchanged' },
  { state: 'waiting', sign: '', words: 'not compared yet' },
  { state: 'undefined', sign: '?', words: 'changed, but the figure is undefined' },
];

/** The legend, with only the marks that the map has. */
export function Key({ map: { gauge, cells, outside, leftOut } }: { map: ChangeMap }): JSX.Element {
  const all = [...cells, ...outside];
  const hasChange = all.some(({ state }) => state === 'changed');
  return (
    <>
      {hasChange && <GaugeKey gauge={gauge} note="Underline: participation, out of the cell’s width" />}
      {STATES.filter((each) => all.some(({ state }) => state === each.state)).map(({ state, sign, words }) => (
        <span key={state} class="change-key">
          <span class="change-swatch" data-state={state}>
            {sign}
          </span>
          {words}
        </span>
      ))}
      {Object.entries(MARKS)
        .filter(([id]) => all.some(({ mark }) => mark === id))
        .map(([id, { sign, words }]) => (
          <span key={id} class="change-key">
            <span class="change-swatch" data-state="incomparable" data-mark={id}>
              {sign}
            </span>
            {words}
          </span>
        ))}
      {leftOut > 0 && <span class="muted">No room for {formatPlural(leftOut, 'tensor')}</span>}
    </>
  );
}
