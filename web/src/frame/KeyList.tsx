import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { commands, isEnabled } from '../commands';
import { keyLabel } from '../commands/keys';
import { isWithheld } from '../context/readOnly';
import { Dialog } from '../ui/Dialog';

/** The groups that hold in every view come first. */
const LEADING_GROUPS = ['Go', 'Window', 'Views', 'Select', 'Query'];

const isOpen = signal(false);

function setOpen(open: boolean): void {
  isOpen.value = open;
}

commands.register({
  id: 'keys',
  title: 'List the keys',
  group: 'Window',
  key: 'F1',
  otherKey: '?',
  run: () => setOpen(true),
});

/** Every command that has a key, by group. Those that do nothing at present are faint. */
export function KeyList(): JSX.Element | null {
  if (!isOpen.value) {
    return null;
  }
  const keyed = commands.all.value.filter(({ id }) => !isWithheld(id)).filter(({ key }) => key);
  const groups = [...new Set([...LEADING_GROUPS, ...keyed.map(({ group }) => group)])];
  return (
    <Dialog label="Keys" class="key-list" onClose={() => setOpen(false)}>
      <div>
        {groups.map((name) => (
          <section key={name}>
            <h2 class="heading">{name}</h2>
            {keyed
              .filter(({ group }) => group === name)
              .map((command) => (
                <p key={command.id} class={isEnabled(command) ? undefined : 'faint'}>
                  {command.title}
                  <span>
                    <kbd>{keyLabel(command.key ?? '')}</kbd>{' '}
                    {command.otherKey && <kbd>{keyLabel(command.otherKey)}</kbd>}
                  </span>
                </p>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
