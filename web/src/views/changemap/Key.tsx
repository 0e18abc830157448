import type { JSX } from 'preact';
import type { ChangeCell, ChangeMap } from '../../api/types';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { formatPlural } from '../../ui/format';
import { coloursByVerdict } from './settings';
import { shownVerdict, VERDICT_LOOKS, verdictPaint } from './verdicts';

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

function VerdictKeys({ cells }: { cells: readonly ChangeCell[] }): JSX.Element {
  const verdicts = cells.flatMap((cell) => shownVerdict(cell) ?? []);
  return (
    <>
      {Object.entries(VERDICT_LOOKS).map(([id, { sign }]) => {
        const own = verdicts.filter((verdict) => verdict.id === id);
        return (
          own[0] && (
            <span key={id} class="change-key">
              <span class="change-swatch" style={verdictPaint(id)}>
                {sign}
              </span>
              {own[0].label}
              {own.some(({ provisional }) => provisional) && '?'}
              {own[0].rank && ' (a number is the rank)'}
            </span>
          )
        );
      })}
    </>
  );
}

/** The legend, with only the marks that the map has. */
export function Key({ map: { gauge, cells, outside, leftOut } }: { map: ChangeMap }): JSX.Element {
  const all = [...cells, ...outside];
  const byFigure = all.filter((cell) => !shownVerdict(cell));
  const hasChange = !coloursByVerdict() && all.some(({ state }) => state === 'changed');
  return (
    <>
      {hasChange && <GaugeKey gauge={gauge} note="Underline: participation, out of the cell’s width" />}
      <VerdictKeys cells={all} />
      {STATES.filter((each) => byFigure.some(({ state }) => state === each.state)).map(({ state, sign, words }) => (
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
