import type { JSX, RefObject } from 'preact';
import { CommandButton } from '../../commands/CommandButton';
import { useCheck } from '../../query/check';
import { Editor } from '../../query/Editor';
import { askInEnglish } from '../../shell/palette';
import { formatSentence } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { draft, entries, history, submit } from './transcript';

interface PromptProps {
  field: RefObject<HTMLTextAreaElement | null>;
  /** Hands the keyboard to the latest result, and reports whether there is one. */
  goToResult: () => boolean;
}

function setDraft(text: string): void {
  draft.value = text;
}

/** Up and Down move through the history from the first and the last line, and otherwise move the cursor. */
function recallQuery(area: HTMLTextAreaElement, by: 1 | -1): boolean {
  const beyond = by < 0 ? area.value.slice(0, area.selectionStart) : area.value.slice(area.selectionEnd);
  const query = beyond.includes('\n') ? undefined : history.step(by, area.value);
  if (query !== undefined) {
    area.value = query;
    setDraft(query);
  }
  return query !== undefined;
}

function enter(): void {
  const latest = entries.value.at(-1);
  if (draft.value.trim() === '' && latest?.awaitsConfirmation) {
    void latest.run({ confirmed: true });
  }
  const text = draft.value.trimStart();
  if (text.startsWith('?')) {
    askInEnglish(text.slice(1));
  } else {
    submit(draft.value);
  }
  setDraft('');
}

export function Prompt({ field, goToResult }: PromptProps): JSX.Element {
  const text = draft.value;
  const mistake = useCheck(text.trimStart().startsWith('?') ? '' : text)?.problem;
  const latest = entries.value.at(-1);

  const onKey = (key: string): boolean => {
    const area = field.current;
    if (key === 'Enter') {
      enter();
    } else if (key === 'Escape') {
      // With nothing to stop, the keyboard goes back to the single-key commands.
      const isPending = latest?.state.value === 'running' || latest?.awaitsConfirmation;
      isPending ? latest.cancel() : area?.closest<HTMLElement>('.pane')?.focus();
    } else if (area && key === 'ArrowUp') {
      return recallQuery(area, -1);
    } else if (area && key === 'ArrowDown') {
      return recallQuery(area, 1) || (area.value === '' && goToResult());
    } else {
      return false;
    }
    return true;
  };

  const usage = latest?.table?.rows.length
    ? 'Next query · ↑ history · ↓ into the result'
    : 'A query in TQL · Tab completes · Shift+Enter adds a line · ↑ history';
  return (
    <div class="prompt">
      <Icon name="command" />
      <Editor
        field={field}
        label="Query"
        placeholder={latest?.awaitsConfirmation ? 'Enter goes on · Esc cancels' : usage}
        text={text}
        fault={mistake?.span}
        floating
        onInput={setDraft}
        onKey={onKey}
      />
      {mistake && (
        <span
          class="prompt-mistake clipped faint"
          data-tip={mistake.problem.cure && formatSentence(mistake.problem.cure)}
        >
          {formatSentence(mistake.problem.cause)}
        </span>
      )}
      <CommandButton id="console.clear" icon="close" />
    </div>
  );
}
