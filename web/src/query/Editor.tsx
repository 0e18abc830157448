import type { JSX, RefObject } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Completion, Span } from '../api/types';
import { keyName } from '../commands/keys';
import { placeUnder } from '../ui/placement';
import { Code } from './Code';
import { type Completions, type Draft, useCompletions } from './completion';
import { OptionRow } from './OptionRow';

interface ListProps {
  id: string;
  completions: Completions;
  /** What the list floats beside. Without it, the list stands in the flow. */
  anchor: Element | null;
  onAccept: (word: Completion) => void;
}

function CompletionList({ id, completions: { words, chosen = 0 }, anchor, onAccept }: ListProps): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (element.current && anchor) {
      element.current.togglePopover(true);
      placeUnder(element.current, anchor);
    }
  });
  return (
    <div
      id={id}
      ref={element}
      class={anchor ? 'completions menu' : 'completions'}
      popover={anchor ? 'manual' : undefined}
      role="listbox"
      aria-label="Completions"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {words.map((word, index) => (
        <OptionRow key={word.text} id={`${id}-${index}`} isActive={index === chosen} onClick={() => onAccept(word)}>
          <span class="mono clipped">{word.text}</span>
          <span class="clipped spacer faint">{word.detail}</span>
          {index === chosen && <kbd>Tab</kbd>}
        </OptionRow>
      ))}
    </div>
  );
}

interface EditorProps {
  field: RefObject<HTMLTextAreaElement | null>;
  label: string;
  placeholder?: string;
  text: string;
  fault: Span | undefined;
  /** The completions float over the page, and Escape closes them. Otherwise they follow the editor. */
  floating?: boolean;
  onInput: (text: string) => void;
  /** Gets the keys that completion leaves, by name, and reports whether it has used one. */
  onKey: (key: string) => boolean;
}

/** A field for TQL, with colour, completion and an underlined fault. */
export function Editor({ field, label, placeholder, text, fault, floating, onInput, onKey }: EditorProps): JSX.Element {
  const listId = useId();
  // Completion follows typing, and ends when the text or the cursor is changed in any other way.
  const [typed, setTyped] = useState<Draft>();
  const draft = typed?.text === text ? typed : undefined;
  const completions = useCompletions(draft);
  const { words, isSettled, chosen, choose } = completions;
  const [isTabWaiting, setTabWaiting] = useState(false);

  const offer = (area: HTMLTextAreaElement): void => setTyped({ text: area.value, cursor: area.selectionEnd });
  const edited = (area: HTMLTextAreaElement): void => {
    onInput(area.value);
    setTabWaiting(false);
    if (/[\w."'/]/.test(area.value.charAt(area.selectionEnd - 1))) {
      offer(area);
    } else {
      setTyped(undefined);
    }
  };
  const accept = ({ text: word, span }: Completion): void => {
    if (field.current && isSettled) {
      field.current.setRangeText(word, span.from, span.to, 'end');
      edited(field.current);
    }
  };
  useLayoutEffect(() => {
    const word = words[chosen ?? 0];
    if (isTabWaiting && isSettled) {
      setTabWaiting(false);
      if (word) {
        accept(word);
      }
    }
  });

  const complete = (key: string, area: HTMLTextAreaElement): boolean => {
    const step = { ArrowDown: 1, ArrowUp: words.length - 1 }[key];
    if (key === 'Ctrl+ ') {
      offer(area);
    } else if (key === 'Tab' ? words.length > 0 || !isSettled : key === 'Enter' && chosen !== undefined) {
      setTabWaiting(true);
    } else if (step !== undefined && words.length > 0) {
      choose(((chosen ?? 0) + step) % words.length);
    } else if (key === 'Escape' && floating && words.length > 0) {
      setTyped(undefined);
    } else {
      return false;
    }
    return true;
  };
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void => {
    const key = keyName(event);
    if (!event.isComposing && (complete(key, event.currentTarget) || onKey(key))) {
      event.preventDefault();
    } else if (/(Left|Right|Home|End)$/.test(key)) {
      setTyped(undefined);
    }
  };

  return (
    <>
      <div class="editor">
        <div>
          <pre aria-hidden="true">
            <Code text={text} fault={fault} />
          </pre>
          <textarea
            ref={field}
            aria-label={label}
            aria-autocomplete="list"
            aria-controls={words.length > 0 ? listId : undefined}
            aria-activedescendant={words.length > 0 ? `${listId}-${chosen ?? 0}` : undefined}
            aria-invalid={fault !== undefined}
            placeholder={placeholder}
            spellcheck={false}
            autocapitalize="off"
            data-focus
            value={text}
            onInput={(event) => edited(event.currentTarget)}
            onKeyDown={onKeyDown}
            onPointerDown={() => setTyped(undefined)}
            onBlur={() => setTyped(undefined)}
          />
        </div>
      </div>
      {words.length > 0 && (
        <CompletionList
          id={listId}
          completions={completions}
          anchor={floating ? (field.current?.closest('.editor') ?? null) : null}
          onAccept={accept}
        />
      )}
    </>
  );
}
