import type { JSX } from 'preact';
import { commands, describeCommand, isEnabled, runCommand } from '../../commands';
import { clamp } from '../../ui/clamp';
import { formatCount } from '../../ui/format';
import { OrderField } from '../attention/Heads';
import { ScaleSwitch, SliceControls } from '../attention/SliceControls';
import { remarkOn, remarkOnChange } from './data/summary';
import { PAGE } from './geometry/gallery';
import { type Slice, slicesOf } from './geometry/slices';
import type { Heatmap } from './heatmap';
import type { Multiples } from './multiples';
import { DialControl, ShadingMenu } from './ShadingMenu';
import { Tools } from './Tools';

function Tool({
  command: id,
  label,
  pressed,
}: {
  command: string;
  label: string;
  pressed?: boolean;
}): JSX.Element | null {
  const command = commands.get(id);
  if (!command) {
    return null;
  }
  return (
    <button
      type="button"
      aria-label={command.title}
      aria-pressed={pressed}
      data-tip={describeCommand(id)}
      disabled={!isEnabled(command)}
      onClick={() => runCommand(id)}
    >
      {label}
    </button>
  );
}

/** One field for each leading axis that offers a choice. */
function SliceSelectors({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const { shape, tensor } = heatmap.subject;
  const matrix = heatmap.matrix.value;
  const slices = slicesOf(shape, tensor.layout, matrix).filter(({ length }) => length > 1);
  const nameOf = ({ axis }: Slice) => tensor.axes[axis]?.meaning || `axis ${axis}`;
  const choose = ({ length, stride, index }: Slice, wanted: number) => {
    if (Number.isInteger(wanted)) {
      heatmap.steering.showMatrix(matrix + (clamp(wanted, 0, length - 1) - index) * stride);
    }
  };
  return (
    <div class="heatmap-stack">
      {slices.map((slice) => (
        <label key={slice.axis} class="heatmap-slice muted">
          {nameOf(slice)}
          <input
            class="field number"
            type="number"
            aria-label={slices.length > 1 ? nameOf(slice) : 'Matrix'}
            min={0}
            max={slice.length - 1}
            value={slice.index}
            onInput={(event) => choose(slice, event.currentTarget.valueAsNumber)}
          />
          of {formatCount(slice.length)}
        </label>
      ))}
      <div class="switch">
        <Tool command="heatmap.previousMatrix" label="‹" />
        <Tool command="heatmap.nextMatrix" label="›" />
      </div>
    </div>
  );
}

function Pager({ multiples }: { multiples: Multiples }): JSX.Element {
  const first = multiples.page.value * PAGE;
  const last = first + multiples.panels.value.length - 1;
  return (
    <div class="heatmap-stack">
      <span class="muted">
        {formatCount(first)}–{formatCount(last)} of {formatCount(multiples.gallery.count)}
      </span>
      <div class="switch">
        <Tool command="heatmap.previousMultiples" label="‹" />
        <Tool command="heatmap.nextMultiples" label="›" />
      </div>
    </div>
  );
}

/** The most telling sentence there is about the picture. */
function remarkFor({ subject, choice, figures, energy }: Heatmap): string | undefined {
  const whole = figures.value;
  if (choice.refusal.value || !whole) {
    return choice.refusal.value;
  }
  const ofMode = choice.derived.value?.remark ?? choice.mode.value.remark?.(choice.setting.value, whole, energy.value);
  if (subject.tensor.change) {
    return ofMode ?? remarkOnChange(subject.shape, whole);
  }
  return remarkOn(subject.shape, subject.dtype, whole) ?? ofMode;
}

export function Toolbar({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const multiples = heatmap.multiples.value;
  const remark = remarkFor(heatmap);
  const slice = heatmap.slice.value;
  return (
    <div class="heatmap-toolbar">
      <ShadingMenu choice={heatmap.choice} />
      <DialControl heatmap={heatmap} />
      {heatmap.subject.tensor.change && !multiples && (
        <div class="switch">
          <Tool command="heatmap.toggleSides" label="A | B | Δ" pressed={heatmap.isBesideOthers.value} />
        </div>
      )}
      {heatmap.gallery && (
        <div class="switch">
          <Tool
            command="heatmap.toggleMultiples"
            label={`All ${slice ? 'heads' : heatmap.gallery.noun}`}
            pressed={multiples !== undefined}
          />
        </div>
      )}
      {slice && <ScaleSwitch scale={heatmap.key.value?.coloring.scale ?? 'linear'} />}
      {slice && multiples && (
        <>
          <SliceControls captured={heatmap.subject} slice={slice} />
          <OrderField />
        </>
      )}
      {multiples && multiples.pages > 1 && <Pager multiples={multiples} />}
      {!multiples && heatmap.subject.tensor.layout.matrices > 1 && <SliceSelectors heatmap={heatmap} />}
      <p class="heatmap-remark clipped" data-tip={remark}>
        {remark}
      </p>
      {!multiples && (
        <>
          <Tools />
          <div class="switch">
            <Tool command="heatmap.zoomOut" label="−" />
            <Tool command="heatmap.zoomIn" label="+" />
            <Tool command="heatmap.fit" label="Fit" />
            <Tool command="heatmap.zoomToCell" label="Selection" />
          </div>
        </>
      )}
    </div>
  );
}
