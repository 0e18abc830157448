import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ChangeCell, ChangeColumn, ChangeMap, Gauge } from '../../api/types';
import { isToggling } from '../../commands/keys';
import { inspection } from '../../context';
import { isOutsideFilter, selectedShare } from '../../context/emphasis';
import { rampOf } from '../../space/gauge/colors';
import { clamp } from '../../ui/clamp';
import { formatSentence } from '../../ui/format';
import { useSize } from '../../ui/size';
import { inkOn, sampleRamp } from '../heatmap/color/colors';
import { MARKS } from './Key';
import { shownVerdict, verdictPaint, verdictText } from './verdicts';

/** Pixels: of a letter, and the least width of a cell that holds its figure. */
const LETTER = 6;
const ROOMY = 42;
const WIDEST = 96;
const OUTSIDE_WIDTH = 48;

function choose({ address }: ChangeCell, click: MouseEvent): void {
  void (isToggling(click) ? inspection.sets.toggleInPlace(address) : inspection.select(address));
}

function paintOf({ state, shade, mark }: ChangeCell, gauge: Gauge): Record<string, string> {
  if (state !== 'changed' || mark === 'corrupted') {
    return {};
  }
  const color = sampleRamp(rampOf(gauge), shade);
  return { backgroundColor: `rgb(${color.join()})`, color: inkOn(color) };
}

/** What the button of any cell has. Selecting the whole model lights nothing, since it would light everything. */
function buttonOf(cell: ChangeCell) {
  const isWhole = inspection.detail.value?.node.kind === 'model' && inspection.many.value === undefined;
  return {
    'aria-label': `${cell.name}: ${cell.notes.join('; ')}`,
    'aria-pressed': !isWhole && selectedShare(cell.members) !== 'none',
    'data-dimmed': isOutsideFilter(cell.members) || undefined,
    'data-tip-title': cell.name,
    'data-tip': cell.notes.map(formatSentence).join('\n'),
    onClick: (click: MouseEvent) => choose(cell, click),
  };
}

function Swatch({ cell, gauge, width }: { cell: ChangeCell; gauge: Gauge; width: number }): JSX.Element {
  const { state, mark, text, participation } = cell;
  const verdict = shownVerdict(cell);
  if (verdict) {
    return (
      <span class="change-swatch" style={verdictPaint(verdict.id)}>
        {mark ? MARKS[mark].sign : verdictText(verdict, width / LETTER)}
      </span>
    );
  }
  const undefinedText = state === 'undefined' && '?';
  return (
    <span class="change-swatch" data-state={state} data-mark={mark} style={paintOf(cell, gauge)}>
      {mark ? MARKS[mark].sign : undefinedText || (width >= ROOMY && text)}
      {participation !== undefined && <i style={{ width: `${100 * participation}%` }} />}
    </span>
  );
}

/** The runs of columns that belong to one stack. */
function stacksOf(columns: readonly ChangeColumn[]): { stack: string; first: number; end: number }[] {
  const starts = [...columns.keys()].filter((place) => columns[place]?.stack !== columns[place - 1]?.stack);
  return starts.map((first, at) => ({
    stack: columns[first]?.stack ?? '',
    first,
    end: starts[at + 1] ?? columns.length,
  }));
}

const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
};

/** The nearest cell in a direction, across any gap. */
function neighbour(cells: readonly ChangeCell[], from: ChangeCell, [down, right]: [number, number]): number {
  const away = ({ row, column }: ChangeCell) =>
    (down === 0 ? row === from.row : column === from.column)
      ? (row - from.row) * down + (column - from.column) * right
      : 0;
  const [nearest] = cells.filter((cell) => away(cell) > 0).sort((a, b) => away(a) - away(b));
  return cells.indexOf(nearest ?? from);
}

/** Roles down, and layers across. It is one stop for the Tab key, and the arrows move within it. */
export function Grid({ map: { rows, columns, cells, gauge } }: { map: ChangeMap }): JSX.Element {
  const element = useRef<HTMLFieldSetElement>(null);
  const [cursor, setCursor] = useState(0);
  const namesWidth = Math.min(LETTER * Math.max(...rows.map(({ name }) => name.length)) + 14, 200);
  const pitch = Math.min((useSize(element).width - namesWidth) / columns.length, WIDEST);
  const longestLabel = Math.max(...columns.map(({ label }) => label.length));
  const labelStep = 2 ** Math.max(0, Math.ceil(Math.log2((LETTER * longestLabel + 8) / Math.max(pitch, 1))));
  const stacks = stacksOf(columns);
  const placeAt = (row: number, column: number) => ({ gridArea: `${row + 3} / ${column + 2}` });
  const startsBlock = (row: number) => row > 0 && rows[row]?.block !== rows[row - 1]?.block;
  const startsStack = (column: number) => column > 0 && columns[column]?.stack !== columns[column - 1]?.stack;

  const step = (event: KeyboardEvent): void => {
    const [from, direction] = [cells[cursor], STEPS[event.key]];
    if (from && direction && !event.altKey) {
      event.preventDefault();
      element.current?.querySelectorAll('button')[neighbour(cells, from, direction)]?.focus();
    }
  };
  return (
    <fieldset
      ref={element}
      class="change-grid"
      aria-label="Roles by layers"
      style={{
        gridTemplateColumns: `${namesWidth}px repeat(${columns.length}, minmax(0, ${WIDEST}px))`,
        '--row': `${clamp(Math.floor(300 / rows.length), 16, 26)}px`,
      }}
      onKeyDown={step}
    >
      {stacks.length === 1 && (
        <span class="change-role faint" style={placeAt(-1, -1)}>
          {stacks[0]?.stack}
        </span>
      )}
      {stacks.flatMap(({ first, end }) =>
        columns.slice(first, end).map(({ label }, at) => (
          <span key={first + at} class="change-layer" style={placeAt(-1, first + at)}>
            {at % labelStep === 0 && label}
          </span>
        )),
      )}
      {rows.map(({ name }, row) => (
        <span
          key={name}
          class="change-role clipped"
          data-starts={startsBlock(row) || undefined}
          style={placeAt(row, -1)}
        >
          {name}
        </span>
      ))}
      {cells.map((cell, place) => (
        <button
          type="button"
          key={cell.members}
          class="change-cell"
          data-starts={startsBlock(cell.row) || undefined}
          data-starts-stack={startsStack(cell.column) || undefined}
          style={placeAt(cell.row, cell.column)}
          tabIndex={place === Math.min(cursor, cells.length - 1) ? 0 : -1}
          onFocus={() => setCursor(place)}
          {...buttonOf(cell)}
        >
          <Swatch cell={cell} gauge={gauge} width={pitch} />
        </button>
      ))}
      {stacks.length > 1 &&
        stacks.map(({ stack, first, end }) => (
          <span key={first} class="change-stack" style={{ gridArea: `1 / ${first + 2} / auto / ${end + 2}` }}>
            {stack}
          </span>
        ))}
    </fieldset>
  );
}

/** The weights that lie in no layer, such as embeddings and heads. */
export function Outside({ map: { outside, cells, gauge } }: { map: ChangeMap }): JSX.Element {
  return (
    <fieldset class="change-outside" aria-label="Outside the layers">
      {cells.length > 0 && <span class="faint">Outside the layers</span>}
      {outside.map((cell) => (
        <button type="button" key={cell.address} class="change-cell" {...buttonOf(cell)}>
          <Swatch cell={cell} gauge={gauge} width={OUTSIDE_WIDTH} />
          <span class="clipped">{cell.name.replace(/\.weight$/, '')}</span>
        </button>
      ))}
    </fieldset>
  );
}
