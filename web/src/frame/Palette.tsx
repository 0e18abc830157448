import { signal } from '@preact/signals';
import type { ComponentChild, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api } from '../api/client';
import type { Node } from '../api/types';
import { type Command, commands, isEnabled, runCommand } from '../commands';
import { keyLabel } from '../commands/keys';
import { inspection } from '../context';
import { Dialog } from '../ui/Dialog';
import { formatCount } from '../ui/format';
import { describeContents, HealthMarks, holdsValues } from '../ui/health';
import { Icon, type IconName } from '../ui/Icon';
import { ProblemNote } from '../ui/states';
import { stepIndex } from '../ui/stepping';
import { matchCommands, parseSearch, type Search } from './search';

/** What is typed, while the palette is open. */
const typed = signal<string | undefined>(undefined);

function type(text: string | undefined): void {
  typed.value = text;
}

commands.register(
  { id: 'search', title: 'Search tensors and commands', group: 'Go', key: 'Ctrl+P', run: () => type('') },
  { id: 'search.commands', title: 'Search commands', group: 'Go', key: 'F1', run: () => type('>') },
);

interface Option {
  key: string;
  icon: IconName;
  label: string;
  remark: string;
  end: ComponentChild;
  run: () => void;
}

function nodeOption(node: Node, coordinates: string): Option {
  return {
    key: node.address,
    icon: node.kind,
    label: (node.path || node.label) + coordinates,
    remark: node.name === node.path ? '' : node.name,
    end: (
      <>
        <HealthMarks node={node} />
        <span class="number muted">{describeContents(node)}</span>
      </>
    ),
    run: () => inspection.select(node.address + coordinates),
  };
}

function commandOption({ id, title, group, key }: Command): Option {
  const end = key && <kbd>{keyLabel(key)}</kbd>;
  return { key: id, icon: 'command', label: title, remark: group, end, run: () => runCommand(id) };
}

function optionsFor({ words, coordinates }: Search, nodes: readonly Node[]): Option[] {
  if (coordinates) {
    // Coordinates alone mean the selected tensor.
    const selected = inspection.detail.value?.node;
    const candidates = words || !selected ? nodes : [selected];
    return candidates.filter(holdsValues).map((node) => nodeOption(node, coordinates));
  }
  const offered = commands.all.value.filter((command) => isEnabled(command) && command.id !== 'search');
  return [...nodes.map((node) => nodeOption(node, '')), ...matchCommands(offered, words).map(commandOption)];
}

function OptionRow({
  option,
  position,
  isActive,
}: {
  option: Option;
  position: number;
  isActive: boolean;
}): JSX.Element {
  const element = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (isActive) {
      element.current?.scrollIntoView({ block: 'nearest' });
    }
  }, [isActive]);
  return (
    <button
      type="button"
      ref={element}
      id={`option-${position}`}
      class="item"
      role="option"
      aria-selected={isActive}
      tabIndex={-1}
      onClick={() => choose(option)}
    >
      <Icon name={option.icon} />
      <span class="clipped">{option.label}</span>
      <span class="clipped spacer faint">{option.remark}</span>
      {option.end}
    </button>
  );
}

/** The dialog closes first, so that a command finds the focus where the user left it. */
function choose(option: Option): void {
  document.querySelector<HTMLDialogElement>('dialog.palette')?.close();
  type(undefined);
  option.run();
}

function Finder({ text }: { text: string }): JSX.Element {
  const search = parseSearch(text);
  const id = search.words && !search.commandsOnly ? inspection.model.value?.id : undefined;
  const found = useAnswer(
    [id, search.words],
    id === undefined
      ? undefined
      : async (signal) => ({ words: search.words, ...(await api.model(id).search(search.words, signal)) }),
  );
  const { nodes = [], total = 0, words } = found.value ?? {};
  const options = optionsFor(search, id === undefined ? [] : nodes);
  const isSettled = id === undefined || words === search.words || found.problem !== undefined;

  const [position, setPosition] = useState(0);
  // Enter that comes before the answer waits for it, rather than taking a match for older text.
  const [entered, setEntered] = useState(false);
  useLayoutEffect(() => {
    const option = options[position];
    if (entered && isSettled) {
      setEntered(false);
      if (option) {
        choose(option);
      }
    }
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const next = ['Home', 'End'].includes(event.key) ? undefined : stepIndex(event.key, position, options.length);
    const isOwnKey = event.key === 'p' && (event.ctrlKey || event.metaKey);
    if (next !== undefined || event.key === 'Enter' || isOwnKey) {
      event.preventDefault();
      setPosition(next ?? position);
      setEntered(event.key === 'Enter');
    }
  };
  const onInput = (value: string): void => {
    type(value);
    setPosition(0);
  };

  return (
    <>
      <input
        role="combobox"
        aria-label="Search"
        aria-expanded
        aria-controls="options"
        aria-activedescendant={`option-${position}`}
        placeholder="A name, a path or an address"
        spellcheck={false}
        autocomplete="off"
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div id="options" class="palette-options" role="listbox" aria-label="Matches">
        {options.map((option, index) => (
          <OptionRow key={option.key} option={option} position={index} isActive={index === position} />
        ))}
        {options.length === 0 && <p class="item muted">{isSettled ? 'Nothing matches.' : 'Searching…'}</p>}
      </div>
      {found.problem && <ProblemNote problem={found.problem} />}
      <footer class="faint">
        <span class="spacer">
          End with <kbd>[3, 7]</kbd> for one value. Begin with <kbd>&gt;</kbd> for commands only.
        </span>
        {total > nodes.length && `The first ${formatCount(nodes.length)} of ${formatCount(total)} matches`}
      </footer>
    </>
  );
}

/** One search over the model's nodes and the commands. */
export function Palette(): JSX.Element | null {
  if (typed.value === undefined) {
    return null;
  }
  return (
    <Dialog label="Search" class="palette" onClose={() => type(undefined)}>
      <Finder text={typed.value} />
    </Dialog>
  );
}
