import type { JSX } from 'preact';
import type { Choice, Model } from '../api/types';
import { commands } from '../commands';
import { CommandItem } from '../commands/CommandItem';
import { engine, inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { formatPlural } from '../ui/format';
import { Icon, IconButton } from '../ui/Icon';
import { Menu, toggleMenu } from '../ui/Menu';

const menuId = 'model-menu';

commands.register({
  id: 'model.switch',
  title: 'Switch model or checkpoint',
  group: 'Model',
  key: 'M',
  run: () => toggleMenu(menuId),
});

function choose(ref: string): void {
  toggleMenu(menuId);
  void inspection.open(ref);
}

function ChoiceItem({ choice, isCurrent }: { choice: Choice; isCurrent: boolean }): JSX.Element {
  return (
    <button
      type="button"
      class="item"
      data-item
      aria-current={isCurrent}
      onClick={() => (isCurrent ? toggleMenu(menuId) : choose(choice.ref))}
    >
      <Icon name={isCurrent ? 'check' : 'model'} />
      <span class="clipped spacer">{choice.label}</span>
      <span class="faint">{choice.detail}</span>
    </button>
  );
}

function Face({ model }: { model: Model }): JSX.Element {
  const owner = /^[\w.-]+\/(?=.)/.exec(model.label)?.[0] ?? '';
  return (
    <>
      <span class="model-name">
        {owner && <strong class="clipped owner">{owner}</strong>}
        <span class="clipped">
          <strong>{model.label.slice(owner.length)}</strong>
          {model.commit && <span class="mono muted">@{model.commit.slice(0, 7)}</span>}
        </span>
      </span>
      {model.checkpoints.length > 1 && !model.label.endsWith(model.checkpoint) && (
        <span class="clipped muted">{model.checkpoint}</span>
      )}
    </>
  );
}

/** Names the model that is shown, and leads to the other open ones and to the checkpoints beside it. */
export function ModelMenu(): JSX.Element {
  const model = inspection.model.value;
  const served = engine.start.value?.served ?? [];
  // What other visitors of a read-only server have opened is not the user's concern.
  const open = (engine.status.value?.models ?? []).filter(
    ({ id, ref }) => !isReadOnly.value || id === model?.id || served.some((choice) => choice.ref === ref),
  );
  const checkpoints = model && model.checkpoints.length > 1 ? model.checkpoints : [];
  const face = (
    <>
      {model ? <Face model={model} /> : <strong>Tensormorph</strong>}
      <Icon name="open" />
    </>
  );
  return (
    <Menu id={menuId} label="Models" tip={model?.ref} face={face}>
      {open.length > 0 && <h2 class="heading">Open models</h2>}
      {open.map(({ id, ref, label, tensors }) => (
        <div class="bar-group" key={id} data-tip={ref}>
          <ChoiceItem choice={{ ref, label, detail: formatPlural(tensors, 'tensor') }} isCurrent={id === model?.id} />
          {!isReadOnly.value && (
            <IconButton icon="close" label={`Close ${label}`} onClick={() => inspection.close(id)} />
          )}
        </div>
      ))}
      {checkpoints.length > 0 && <h2 class="heading">Checkpoints here</h2>}
      {checkpoints.map((choice) => (
        <ChoiceItem key={choice.ref} choice={choice} isCurrent={choice.label === model?.checkpoint} />
      ))}
      {open.length > 0 && <hr />}
      {['compare.with', 'compare.swap', 'compare.a', 'compare.b', 'morph.new'].map((id) => (
        <CommandItem key={id} id={id} menu={menuId} />
      ))}
      <CommandItem id="history.show" menu={menuId} />
      <button type="button" class="item" data-item onClick={() => choose('')}>
        <Icon name="folder" />
        <span class="spacer">Open a model…</span>
        <kbd>Ctrl+O</kbd>
      </button>
    </Menu>
  );
}
