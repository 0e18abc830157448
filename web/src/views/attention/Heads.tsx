import './attention.css';
import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import type { Cell, HeadFocus } from '../../api/types';
import { inspection } from '../../context';
import { token } from '../../runtime/state';
import { ProblemNote, ProblemState } from '../../ui/states';
import type { Point } from '../heatmap/geometry/box';
import type { Heatmap } from '../heatmap/heatmap';
import type { Multiples } from '../heatmap/multiples';
import { PanelButton, useCursor } from '../heatmap/Panels';
import { BlockFigures, besides, ValueLine } from '../heatmap/Readout';
import { fetchFocus, HEAD_FIGURES, inChosenOrder, orderParam } from './focus';
import { groupNameOf, headOf, type Slice } from './layout';
import { TokenRuler } from './TokenRuler';
import { labelsOfSide, placeOf } from './tokens';
import { CAPTION, GAP, type Size, wallOf } from './wall';

/** The pixels that the rulers and a scroll bar take. */
const RULERS = { width: 116, height: 86 };
/** A narrower caption has room for one figure, and one narrower still none for its KV group. */
const ALL_FIGURES = 225;
const WITH_GROUP = 140;

export function OrderField(): JSX.Element {
  return (
    <select
      class="field attention-order"
      aria-label="Order of the heads"
      value={orderParam.value ?? ''}
      onChange={(event) => orderParam.set(event.currentTarget.value || undefined)}
    >
      <option value="">By number</option>
      {HEAD_FIGURES.map(({ id, order }) => (
        <option key={id} value={id}>
          {order}
        </option>
      ))}
    </select>
  );
}

function FocusFigures({ focus, width }: { focus: HeadFocus | undefined; width: number }): JSX.Element {
  const isShown = (id: string) => width >= ALL_FIGURES || id === (orderParam.value ?? 'entropy');
  return (
    <span class="attention-figures">
      {HEAD_FIGURES.map(({ id, short, tip, format }) => {
        const value = focus?.[id];
        return typeof value === 'number' && isShown(id) ? (
          <span key={id} data-tip={tip}>
            <span class="faint">{short}</span> {format(value)}
          </span>
        ) : null;
      })}
    </span>
  );
}

interface HeadsProps {
  heatmap: Heatmap;
  multiples: Multiples;
  slice: Slice;
}

interface Pointed {
  cell: Cell;
  point: Point;
}

function HeadReadout({
  heatmap,
  multiples,
  pointed,
  room,
  focus,
}: HeadsProps & { pointed: Pointed; room: Size; focus: HeadFocus[] | undefined }): JSX.Element | null {
  const scalar = useCursor(heatmap, pointed.cell);
  const block = scalar && multiples.blockAt(scalar.cell);
  const head = headOf(heatmap.subject, (scalar ?? pointed).cell.matrix);
  return scalar ? (
    <div class="readout-card heatmap-readout" style={besides(pointed.point, room, 14)}>
      <ValueLine value={{ scalar, token: undefined }} />
      {block && <BlockFigures block={block} isVector={false} />}
      <section class="attention-caption">
        head {head}
        <FocusFigures focus={focus?.[head]} width={ALL_FIGURES} />
      </section>
    </div>
  ) : null;
}

/** All the heads at a glance, with their tokens. A click opens one in the heatmap. */
export function Heads(props: HeadsProps): JSX.Element {
  const { heatmap, multiples, slice } = props;
  const { subject } = heatmap;
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState<Size>({ width: 0, height: 0 });
  const [pointed, setPointed] = useState<Pointed>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setRoom(entry.contentRect));
    observer.observe(frame.current as Element);
    return () => observer.disconnect();
  }, []);

  const modelId = inspection.model.value?.id ?? '';
  const focus = useAnswer([modelId, subject.address, slice.sequence], (signal) =>
    fetchFocus(modelId, subject.address, slice.sequence, signal),
  );
  const compare = inChosenOrder(focus.value);
  const panels = multiples.panels.value.toSorted((a, b) =>
    compare(headOf(subject, a.matrix), headOf(subject, b.matrix)),
  );
  const free = { width: room.width - RULERS.width, height: room.height - RULERS.height };
  const { columns, width, height } = wallOf(free, panels.length, slice.queries.length, slice.keys.length);
  const [queries, keys] = (['rows', 'cols'] as const).map((side) =>
    labelsOfSide(subject, side, panels[0]?.matrix ?? 0),
  );
  const litRow = placeOf(queries, token.value);
  const litShare = litRow === undefined ? -1 : (litRow - slice.queries.start) / slice.queries.length;
  const selection = inspection.selection.value;

  function point(cell: Cell | undefined, { clientX, clientY }: MouseEvent): void {
    const { left = 0, top = 0 } = frame.current?.getBoundingClientRect() ?? {};
    setPointed(cell && { cell, point: { x: clientX - left, y: clientY - top } });
  }

  const problem = heatmap.problem.value;
  const sizes = { '--columns': columns, '--width': `${width}px`, '--height': `${height}px` };
  return (
    <div class="attention-frame" ref={frame} aria-busy={!focus.value && !focus.problem}>
      {problem && <ProblemState problem={problem} onRetry={() => heatmap.retry()} />}
      {focus.problem && !problem && <ProblemNote problem={focus.problem} />}
      {!problem && room.width > 0 && (
        <div
          class="heatmap-panels attention-heads"
          style={{ ...sizes, '--gap': `${GAP}px`, '--caption': `${CAPTION}px` }}
        >
          <p class="attention-corner faint">
            <span>{subject.tensor.attention?.crosses ? 'encoder’s key' : 'key'} →</span>
            <span>query ↓</span>
          </p>
          {panels.slice(0, columns).map(({ matrix }) => (
            <TokenRuler
              key={matrix}
              side="cols"
              run={slice.keys}
              pixels={width}
              labels={keys}
              lit={placeOf(keys, token.value)}
            />
          ))}
          {panels.map((panel, k) => (
            <Fragment key={panel.matrix}>
              {k % columns === 0 && (
                <TokenRuler side="rows" run={slice.queries} pixels={height} labels={queries} lit={litRow} />
              )}
              <PanelButton
                multiples={multiples}
                panel={panel}
                isSelected={selection.kind === 'cell' && selection.cell.matrix === panel.matrix}
                onPoint={point}
                onOpen={() => heatmap.steering.openPanel(panel)}
              >
                <span class="attention-caption">
                  <strong>{panel.label}</strong>
                  {width >= WITH_GROUP && groupNameOf(subject, headOf(subject, panel.matrix))}
                  <FocusFigures focus={focus.value?.[headOf(subject, panel.matrix)]} width={width} />
                </span>
                {litShare >= 0 && litShare < 1 && slice.queries.length > 1 && (
                  <span
                    class="attention-lit"
                    style={{ top: `${CAPTION + litShare * height}px`, height: `${height / slice.queries.length}px` }}
                  />
                )}
              </PanelButton>
            </Fragment>
          ))}
        </div>
      )}
      {pointed && <HeadReadout {...props} pointed={pointed} room={room} focus={focus.value} />}
    </div>
  );
}
