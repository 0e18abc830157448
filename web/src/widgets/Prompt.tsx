import './prompt.css';
import { signal, useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { problemOf } from '../api/client';
import type { Outcome, Problem } from '../api/types';
import { keyName } from '../commands/keys';
import { Dialog } from '../ui/Dialog';
import { ProblemNote } from '../ui/states';
import { recall, remember } from '../ui/storage';

/** Something to ask the user. */
interface Request {
  title: string;
  /** Stands above the field. */
  about?: ComponentChildren;
  /** Names the field. Without it there is none, and the user only agrees. */
  label?: string;
  value?: string;
  kind?: 'path' | 'lines' | 'code';
  /** The height of a field for several lines. */
  rows?: number;
  /** Names a text that the browser keeps while it is typed, so that neither Escape nor a reload loses it. */
  keptAs?: string;
  action: string;
  /** If the outcome has a question, the user is asked it, and on a yes this is called again. */
  submit: (text: string, agreed: boolean) => Promise<Pick<Outcome, 'question'>> | Promise<void>;
  /** The word for that yes. */
  agreement?: string;
}

const current = signal<Request | undefined>(undefined);

export function prompt(request: Request): void {
  current.value = request;
}

function close(): void {
  current.value = undefined;
}

/** The part of a value that typing should replace: a title whole, a file's name, nothing of a longer text. */
function rangeToSelect({ kind, value = '' }: Request): [number, number] {
  if (kind === 'path') {
    return [value.search(/[^\\/]*$/), value.replace(/\.(tmproj|json)$/, '').length];
  }
  return [kind ? value.length : 0, value.length];
}

function Form({ request }: { request: Request }): JSX.Element {
  const { title, about, label, value = '', kind, action, agreement = action } = request;
  const text = useSignal((request.keptAs && recall(request.keptAs)) || value);
  const keep = (typed: string) => request.keptAs && remember(request.keptAs, typed);
  const finish = (): void => {
    keep('');
    close();
  };
  const reply = useSignal<{ question?: string; problem?: Problem; waiting?: boolean }>({});
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (text.peek() === value) {
      field.current?.setSelectionRange(...rangeToSelect(request));
    }
  }, []);

  const hasLines = kind === 'lines' || kind === 'code';
  const { question, problem, waiting } = reply.value;
  const submit = async (event: Event, agreed = false): Promise<void> => {
    event.preventDefault();
    if (reply.peek().waiting || (label && !text.peek().trim())) {
      return;
    }
    reply.value = { waiting: true };
    try {
      const outcome = await request.submit(text.peek().trim(), agreed);
      reply.value = { question: outcome?.question };
      if (!outcome?.question && current.peek() === request) {
        finish();
      }
    } catch (error) {
      reply.value = { problem: problemOf(error) };
    }
  };
  const fieldProps = {
    ref: field,
    class: kind === 'path' || kind === 'code' ? 'field mono' : 'field',
    'aria-label': label,
    placeholder: label,
    spellcheck: kind === 'lines',
    value: text.value,
    onInput: () => {
      text.value = field.current?.value ?? '';
      keep(text.value);
      reply.value = {};
    },
  };
  // Escape comes with its event. A stray click outside does not, and must not cost the user a text.
  const dismiss = (cancelled?: Event) => (cancelled || text.peek() === value) && close();

  return (
    <Dialog label={title} class="ask" onClose={dismiss}>
      <form onSubmit={submit} onKeyDown={(event) => keyName(event) === 'Ctrl+Enter' && submit(event)}>
        <h2>{title}</h2>
        {about && <div class="ask-about muted">{about}</div>}
        {label &&
          (hasLines ? (
            <textarea {...fieldProps} rows={request.rows ?? 5} />
          ) : (
            <input {...fieldProps} autocomplete="off" />
          ))}
        {problem && <ProblemNote problem={problem} />}
        {question && (
          <p class="ask-question" role="alert">
            {question}
          </p>
        )}
        <footer>
          <span class="spacer faint">{hasLines && <kbd>Ctrl+Enter</kbd>}</span>
          <button type="button" class="button" onClick={finish}>
            Cancel
          </button>
          {question ? (
            <button key="agree" type="button" class="button primary" onClick={(event) => submit(event, true)}>
              {agreement}
            </button>
          ) : (
            <button type="submit" class="button primary" disabled={waiting || Boolean(label && !text.value.trim())}>
              {action}
            </button>
          )}
        </footer>
      </form>
    </Dialog>
  );
}

/** Asks what was last requested. It stays, with the user's text, until that has been done. */
export function Prompt(): JSX.Element | null {
  return current.value ? <Form key={current.value.title} request={current.value} /> : null;
}
