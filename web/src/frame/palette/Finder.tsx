import type { ComponentChild, JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Node } from '../../api/types';
import { type Command, commands, isEnabled, runCommand } from '../../commands';
import { keyLabel } from '../../commands/keys';
import { inspection } from '../../context';
import { OptionRow } from '../../query/OptionRow';
import { useSteering } from '../../query/steering';
import { formatCount } from '../../ui/format';
import { Hint } from '../../ui/Hint';
import { describeContents, HealthMarks, holdsValues } from '../../ui/health';
import { Icon, type IconName } from '../../ui/Icon';
import { useSelectedField } from '../../ui/selectedField';
import { ProblemNote } from '../../ui/states';
import type { ModeProps } from './mode';
import { commandLeads, matchCommands, parseSearch, type Search } from './search';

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
  // Until the palette has gone, the page is inert and no command can move the focus in it.
  const run = () => queueMicrotask(() => runCommand(id));
  return { key: id, icon: 'command', label: title, remark: group, end, run };
}

function optionsFor({ words, coordinates }: Search, nodes: readonly Node[]): Option[] {
  if (coordinates) {
    // Coordinates alone mean the selected tensor.
    const selected = inspection.detail.value?.node;
    const candidates = words || !selected ? nodes : [selected];
    return candidates.filter(holdsValues).map((node) => nodeOption(node, coordinates));
  }
  const offered = commands.all.value.filter((command) => isEnabled(command) && command.id !== 'search');
  const matched = matchCommands(offered, words);
  const lists = [nodes.map((node) => nodeOption(node, '')), matched.map(commandOption)];
  return (commandLeads(words, matched[0], nodes[0]) ? lists.toReversed() : lists).flat();
}

/** One search over the commands and, given a model's id, over its nodes. */
export function Finder({ id: modelId, text, onInput, close }: ModeProps): JSX.Element {
  const field = useSelectedField<HTMLInputElement>();
  const search = parseSearch(text);
  const id = search.words && modelId ? modelId : undefined;
  const found = useAnswer(
    [id, search.words],
    id === undefined
      ? undefined
      : async (signal) => ({ words: search.words, ...(await api.model(id).search(search.words, signal)) }),
  );
  const { nodes = [], total = 0, words } = found.value ?? {};
  const options = optionsFor(search, id === undefined ? [] : nodes);
  const isSettled = id === undefined || words === search.words || found.problem !== undefined;

  const choose = (option: Option): void => {
    close();
    option.run();
  };
  const { position, restart, onKeyDown } = useSteering(options, choose, () => isSettled);

  return (
    <>
      <input
        ref={field}
        role="combobox"
        aria-label="Search"
        aria-expanded
        aria-controls="options"
        aria-activedescendant={options.length > 0 ? `option-${position}` : undefined}
        placeholder={modelId ? 'A name, a path, an address or a command' : 'A command'}
        spellcheck={false}
        autocomplete="off"
        value={text}
        onInput={(event) => {
          onInput(event.currentTarget.value);
          restart();
        }}
        onKeyDown={onKeyDown}
      />
      <div id="options" class="palette-options" role="listbox" aria-label="Matches">
        {options.map((option, index) => (
          <OptionRow
            key={option.key}
            id={`option-${index}`}
            isActive={index === position}
            onClick={() => choose(option)}
          >
            <Icon name={option.icon} />
            <span class="clipped">{option.label}</span>
            <span class="clipped spacer faint">{option.remark}</span>
            {option.end}
          </OptionRow>
        ))}
        {options.length === 0 && <p class="item muted">{isSettled ? 'Nothing matches.' : 'Searching…'}</p>}
      </div>
      {found.problem && <ProblemNote problem={found.problem} />}
      {modelId && (
        <footer>
          <Hint keys=":">filter by TQL</Hint>
          <Hint keys="?">ask in English</Hint>
          <Hint keys=">">commands</Hint>
          <Hint keys="name[3, 7]">one value</Hint>
          <span class="spacer" />
          {total > nodes.length && `The first ${formatCount(nodes.length)} of ${formatCount(total)} matches`}
        </footer>
      )}
    </>
  );
}
