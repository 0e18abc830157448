import type { ComponentType, JSX } from 'preact';
import { commands } from '../../commands';
import { keyName } from '../../commands/keys';
import { inspection } from '../../context';
import { enterPalette, type Prefix, paletteState, restoreFilter } from '../../shell/palette';
import { Dialog } from '../../ui/Dialog';
import { FilterMode } from './FilterMode';
import { Finder } from './Finder';
import type { ModeProps } from './mode';
import { QuestionMode } from './QuestionMode';

interface Mode {
  label: string;
  needsModel: boolean;
  Component: ComponentType<ModeProps>;
}

/** Each mode, by the character that enters it. */
const modes = {
  '': { label: 'Go to', needsModel: false, Component: Finder },
  '>': { label: 'Command', needsModel: false, Component: (props) => <Finder {...props} id="" /> },
  ':': { label: 'Filter', needsModel: true, Component: FilterMode },
  '?': { label: 'Ask', needsModel: true, Component: QuestionMode },
} satisfies Record<Prefix, Mode>;

function isOffered(prefix: string): prefix is Prefix {
  return prefix in modes && (inspection.model.value !== undefined || !modes[prefix as Prefix].needsModel);
}

function type(text: string): void {
  const prefix = text.charAt(0);
  if (prefix && isOffered(prefix)) {
    enterPalette(prefix, text.slice(1).trimStart());
  } else if (paletteState.value) {
    paletteState.value = { ...paletteState.value, text };
  }
}

/** The dialog closes at once, so that whatever runs next finds the focus where the user left it. */
function close(): void {
  document.querySelector<HTMLDialogElement>('dialog.palette')?.close();
  paletteState.value = undefined;
}

function onKeyDown(event: KeyboardEvent): void {
  const key = keyName(event);
  if (key === 'Escape') {
    event.preventDefault();
    restoreFilter();
    close();
  } else if (key === 'Ctrl+P' || (key === 'Backspace' && !event.repeat && paletteState.value?.text === '')) {
    event.preventDefault();
    enterPalette('');
  }
}

const forQueries = { group: 'Query', enabled: () => isOffered(':') };

commands.register(
  { id: 'search', title: 'Search tensors and commands', group: 'Go', key: 'Ctrl+P', run: () => enterPalette('') },
  { id: 'search.commands', title: 'Search commands', group: 'Go', key: '>', run: () => enterPalette('>') },
  { id: 'filter.edit', title: 'Filter by TQL', key: ':', run: () => enterPalette(':'), ...forQueries },
  { id: 'question', title: 'Ask in English', key: 'A', run: () => enterPalette('?'), ...forQueries },
);

/** One field for going anywhere, running a command, filtering and asking. */
export function Palette(): JSX.Element | null {
  if (!paletteState.value) {
    return null;
  }
  const { prefix, text } = paletteState.value;
  const { label, Component } = modes[prefix];
  const id = inspection.model.value?.id ?? '';
  return (
    <Dialog label="Search" class={prefix === ':' ? 'palette filtering' : 'palette'} onClose={close}>
      <search onKeyDown={onKeyDown}>
        <span class="palette-mode">{label}</span>
        <Component id={id} text={text} onInput={type} leave={() => enterPalette('')} close={close} />
      </search>
    </Dialog>
  );
}
