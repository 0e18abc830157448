import type { JSX } from 'preact';
import { describeCommand, runCommand } from '../../commands';
import { faceMode, faceModes } from '../../space/faces/settings';
import { PlaceField } from '../../ui/PlaceField';
import { Switch } from '../../ui/Switch';
import { ScaleSwitch, SliceControls } from '../attention/SliceControls';
import { chosenScale, matrixParam, setMode } from '../heatmap/settings';
import type { OnScreen } from './commands';
import { leadingAxes } from './forms/axes';
import { type Form, nameOf } from './forms/form';
import { isFlat } from './hits';
import { formChoice, planesOf, setPlanes, setThreshold, threshold } from './settings';

/** The form, a selector for each axis that it does not show, and the shading. */
export function Controls({ specimen, form, forms }: OnScreen): JSX.Element {
  const options = formChoice.options.filter(({ value }) => forms.some(({ kind }) => kind === value));
  const leading = leadingAxes(specimen);
  const unshown = isFlat(form) ? leading : leading.slice(0, -1);
  const selectors = specimen.slice ? leading.filter(({ axis }) => axis > 0 && isFlat(form)) : unshown;
  const shade = (id: string) => setMode(faceModes.find((mode) => mode.id === id) ?? faceMode.peek());
  return (
    <div class="volume-controls">
      {options.length > 1 && <Switch label="Form" options={options} value={form.kind} onChange={formChoice.set} />}
      {specimen.slice && <SliceControls captured={specimen} slice={specimen.slice} hidesHeads={isFlat(form)} />}
      {selectors.map(({ axis, length, stride, index }) => (
        <PlaceField
          key={axis}
          label={nameOf(specimen, axis)}
          value={index}
          count={length}
          onChange={(next) => matrixParam.set(String(specimen.matrix + (next - index) * stride))}
        />
      ))}
      <select
        class="field"
        aria-label="Shading"
        data-tip={describeCommand('volume.nextShading')}
        value={faceMode.value.id}
        onChange={(event) => shade(event.currentTarget.value)}
      >
        {faceModes.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </select>
      {specimen.slice && <ScaleSwitch scale={chosenScale.value ?? 'linear'} />}
    </div>
  );
}

function PlaneSlider({ form, axis }: { form: Form; axis: number }): JSX.Element {
  const planes = planesOf(form);
  const place = planes[axis];
  const name = form.courses[axis]?.name ?? '';
  const { start = 0, length = 1 } = form.panels[0]?.window[axis] ?? {};
  const label = place === undefined ? 'off' : (form.courses[axis]?.labelOf?.(start + place) ?? place);
  const move = (to: number | undefined) => setPlanes(planes.with(axis, to));
  return (
    <div class="volume-slider">
      <label class="clipped">
        <input
          type="checkbox"
          checked={place !== undefined}
          onChange={() => move(place === undefined ? 0 : undefined)}
        />
        {name}
      </label>
      <span class="number">{label}</span>
      <input
        type="range"
        aria-label={`Plane along ${name}`}
        max={length - 1}
        value={place ?? 0}
        onInput={(event) => move(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}

/** The slider ends here, in units of the RMS, unless the tensor ends sooner. */
const MOST_SIGMAS = 16;

/** A volume's threshold and slicing planes. Largest is the tensor's greatest magnitude, in units of its RMS. */
export function Slicing({ specimen, form, sigmas = 0, largest }: OnScreen & { largest: number }): JSX.Element {
  // Nearly all probabilities of a long sequence are tiny, so those that matter lie far beyond their RMS.
  const most = specimen.slice ? Infinity : MOST_SIGMAS;
  return (
    <section class="volume-slicing">
      <div class="volume-slider">
        <h3 data-tip="A block is shown if its figure is at least so many times the tensor's RMS, σ.">Threshold</h3>
        <button
          type="button"
          class="number"
          data-tip={describeCommand('volume.resetThreshold')}
          onClick={() => runCommand('volume.resetThreshold')}
        >
          {Number(sigmas.toPrecision(3))} σ{threshold.value === undefined ? ', automatic' : ' ✕'}
        </button>
        <input
          type="range"
          aria-label="Threshold"
          max={Math.max(Math.min(Math.ceil(largest), most), sigmas)}
          step={0.05}
          value={sigmas}
          onInput={(event) => setThreshold(event.currentTarget.valueAsNumber)}
        />
      </div>
      <h3>Slicing planes</h3>
      {form.courses.map(({ along }, axis) => (
        <PlaneSlider key={along} form={form} axis={axis} />
      ))}
    </section>
  );
}
