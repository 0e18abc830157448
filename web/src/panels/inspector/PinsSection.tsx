import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { api, problemOf } from '../../api/client';
import type { Figure, Figures, Node, Problem } from '../../api/types';
import { engine, inspection, type Pinned, project } from '../../context';
import { attempt } from '../../context/attempt';
import { isReadOnly } from '../../context/readOnly';
import { describeSpot, expressionOf } from '../../context/spot';
import { formatCompact, formatValue } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { Section } from '../../ui/Section';
import { metricTip } from '../../ui/Tooltip';
import { isAlarming } from '../../widgets/FigureList';

/** An expression may be costly, so its pin has figures only once the user has gone to it in this window. */
const visited = signal<readonly string[]>([]);

/** What is known of one pin. With neither field it waits, for its figures or for a visit. */
interface Reading {
  figures?: Figures;
  problem?: Problem;
}

function isHeldBack({ address }: Pinned): boolean {
  return expressionOf(address) !== undefined && !visited.value.includes(address);
}

async function read(pins: readonly Pinned[], signal: AbortSignal): Promise<Map<string, Reading>> {
  const readings = new Map<string, Reading>();
  for (const { pin, model, address } of pins) {
    try {
      readings.set(pin.id, { figures: await api.model(model).figures(address, signal) });
    } catch (error) {
      readings.set(pin.id, { problem: problemOf(error) });
    }
  }
  return readings;
}

function PinLine({ pinned, number, reading }: { pinned: Pinned; number: number; reading?: Reading }): JSX.Element {
  const { pin, model } = pinned;
  const name = describeSpot(pin.on);
  const other = engine.status.value?.models.find(({ id }) => id === model && id !== inspection.model.value?.id);
  const { covered = 0, tensors = 0 } = reading?.figures ?? {};
  return (
    <div class="pin-line">
      <span class="mark">{number}</span>
      <button type="button" class="link mono clipped" data-tip={name} onClick={() => inspection.visit(pin.on)}>
        {name}
      </button>
      {other && <span class="clipped faint">{other.label}</span>}
      <span class="spacer" />
      {isHeldBack(pinned) && (
        <span class="mark muted" data-tip="Go to it, and its figures follow.">
          not computed
        </span>
      )}
      {covered < tensors && <span class="mark warning">{covered > 0 ? 'partial' : 'not indexed'}</span>}
      {reading?.problem && (
        <span class="mark error" data-tip={reading.problem.cause}>
          unreadable
        </span>
      )}
      {!isReadOnly.value && (
        <IconButton icon="close" label={`Unpin ${name}`} onClick={() => attempt(project.edit({ pins: [pin] }, {}))} />
      )}
    </div>
  );
}

interface Column {
  heading: string;
  isSelected: boolean;
  figures: Figures | undefined;
}

/** Fewer digits, so that three columns fit the Inspector. A figure with a unit or a bound stays as it is. */
function shortened({ value, text }: Figure): string {
  if (value === null || !/^-?[\d,.]+(e[-+]\d+)?$/.test(text)) {
    return text;
  }
  return value >= 1000 ? formatCompact(value) : formatValue(value);
}

function SideBySide({ columns }: { columns: readonly Column[] }): JSX.Element {
  const metrics = engine.metrics.value;
  const rows = [...metrics.values()]
    .map((metric) => ({
      metric,
      cells: columns.map(({ figures }) => figures?.figures.find(({ id }) => id === metric.id)),
    }))
    .filter(({ cells }) => cells.some(Boolean));
  return (
    <div class="side-by-side pinned-figures">
      <table class="number">
        <thead>
          <tr>
            <td />
            {columns.map(({ heading, isSelected }) => (
              <th key={heading} scope="col">
                <span class={isSelected ? 'mark selected' : 'mark'}>{heading}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody data-tips-beside>
          {rows.map(({ metric, cells }) => (
            <tr key={metric.id} data-pinned-figure={metric.id} {...metricTip(metric, metrics)}>
              <th scope="row">{metric.label}</th>
              {cells.map((figure, place) => (
                <td key={place} class={figure && isAlarming(figure) ? 'warning' : undefined}>
                  {figure && (columns.length > 2 ? shortened(figure) : figure.text)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The figures of the pinned nodes beside those of the selection. */
export function PinsSection({ selected, node }: { selected: Figures | undefined; node: Node }): JSX.Element | null {
  const isPending = inspection.values.value === 'pending';
  useLayoutEffect(() => {
    if (expressionOf(node.address) !== undefined && !isPending && !visited.peek().includes(node.address)) {
      visited.value = [...visited.peek(), node.address];
    }
  }, [node.address, isPending]);

  const pins = inspection.pins.value;
  const wanted = pins.filter((pinned) => !isHeldBack(pinned));
  const { value: readings } = useAnswer(
    [JSON.stringify(wanted)],
    wanted.length > 0 ? (signal) => read(wanted, signal) : undefined,
    JSON.stringify(engine.status.value?.models.map(({ health }) => health)),
  );
  if (pins.length === 0) {
    return null;
  }
  const selectedPin = inspection.selectedPin.value;
  const columns = pins.map((pinned, place) => ({
    heading: String(place + 1),
    isSelected: pinned === selectedPin,
    figures: readings?.get(pinned.pin.id)?.figures,
  }));
  return (
    <Section title="Pinned">
      {pins.map((pinned, place) => (
        <PinLine key={pinned.pin.id} pinned={pinned} number={place + 1} reading={readings?.get(pinned.pin.id)} />
      ))}
      {selectedPin && pins.length === 1 ? (
        <p class="faint">Select another node to see the two side by side.</p>
      ) : (
        <SideBySide
          columns={selectedPin ? columns : [{ heading: 'this', isSelected: true, figures: selected }, ...columns]}
        />
      )}
    </Section>
  );
}
