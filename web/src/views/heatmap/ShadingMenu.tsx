import { Fragment, type JSX } from 'preact';
import { describeCommand, runCommand } from '../../commands';
import { Icon } from '../../ui/Icon';
import { Menu, toggleMenu } from '../../ui/Menu';
import type { Choice } from './color/choice';
import type { Mode } from './color/mode';
import type { Heatmap } from './heatmap';
import { setDial } from './settings';

const MENU = 'heatmap-shadings';

function Item({ mode, choice }: { mode: Mode; choice: Choice }): JSX.Element {
  const reason = choice.whyNot(mode);
  const isChosen = mode === choice.mode.value;
  const choose = () => {
    toggleMenu(MENU);
    runCommand(`heatmap.shade.${mode.id}`);
  };
  return (
    <button
      type="button"
      class="item"
      data-item
      aria-pressed={isChosen}
      disabled={reason !== undefined}
      data-tip={reason ? `It ${reason}` : mode.explanation}
      onClick={choose}
    >
      {mode.label}
      {isChosen && <Icon name="check" />}
    </button>
  );
}

export function ShadingMenu({ choice }: { choice: Choice }): JSX.Element {
  const all = choice.listed;
  const { label, explanation } = choice.mode.value;
  const face = (
    <>
      {label}
      <Icon name="open" />
    </>
  );
  return (
    <div class="heatmap-shadings">
      <Menu id={MENU} label="Shading" tip={`${explanation}\n${describeCommand('heatmap.nextShading')}`} face={face}>
        {[...new Set(all.map(({ group }) => group))].map((group) => (
          <Fragment key={group}>
            <p class="heading">{group}</p>
            {all
              .filter((mode) => mode.group === group)
              .map((mode) => (
                <Item key={mode.id} mode={mode} choice={choice} />
              ))}
          </Fragment>
        ))}
      </Menu>
    </div>
  );
}

/** A slider over the stops of the mode's dial, and a field for any number between them. */
export function DialControl({ heatmap: { choice, subject } }: { heatmap: Heatmap }): JSX.Element | null {
  const { dial } = choice.mode.value;
  if (!dial) {
    return null;
  }
  const stops = dial.stops(subject.tensor.layout);
  const setting = choice.setting.value;
  const set = (wanted: number | undefined) => {
    if (wanted !== undefined && Number.isFinite(wanted)) {
      setDial(dial, wanted);
    }
  };
  return (
    <div class="heatmap-dial muted">
      {dial.label}
      <input
        type="range"
        aria-label={`${dial.label} slider`}
        aria-valuetext={`${setting} ${dial.unit}`}
        min={0}
        max={stops.length - 1}
        value={stops.findLastIndex((stop) => stop <= setting)}
        onInput={(event) => set(stops[event.currentTarget.valueAsNumber])}
      />
      <input
        class="field number"
        type="number"
        aria-label={dial.label}
        min={stops[0]}
        max={stops.at(-1)}
        step={dial.isWhole ? 1 : 'any'}
        value={setting}
        onChange={(event) => set(event.currentTarget.valueAsNumber)}
      />
      {dial.unit}
    </div>
  );
}
