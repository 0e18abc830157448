import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { QueryApi } from '../../api/query';
import type { Translation } from '../../api/types';
import { keyName } from '../../commands/keys';
import { inspection } from '../../context';
import { runInConsole } from '../../panels/console/run';
import { Mistake } from '../../query/Code';
import { useCheck } from '../../query/check';
import { Editor } from '../../query/Editor';
import { Examples, questionExamples } from '../../query/Examples';
import { Notated } from '../../query/Typeset';
import { Hint } from '../../ui/Hint';
import { useSelectedField } from '../../ui/selectedField';
import { Cure, ProblemNote } from '../../ui/states';
import type { ModeProps } from './mode';

interface ProposalProps {
  query: string;
  field: RefObject<HTMLTextAreaElement | null>;
  close: () => void;
}

/** The TQL that a question became. Nothing runs until the user says so. */
function Proposal({ query, field, close }: ProposalProps): JSX.Element {
  const [text, setText] = useState(query);
  const check = useCheck(text);
  const run = (): void => {
    close();
    runInConsole(text);
  };
  const filter = (): void => {
    if (check?.isFilter) {
      inspection.filter.set(text.trim());
      close();
    }
  };
  const onKey = (key: string): boolean => {
    const action = { Enter: run, 'Alt+Enter': filter }[key];
    action?.();
    return action !== undefined;
  };
  return (
    <div class="proposal">
      <Editor field={field} label="Query" text={text} fault={check?.problem?.span} onInput={setText} onKey={onKey} />
      {check?.problem && <Mistake text={text} mistake={check.problem} />}
      <Notated check={check} />
      <p class="palette-actions">
        <button type="button" class="button primary" onClick={run}>
          Run in the Console
        </button>
        <button type="button" class="button" disabled={!check?.isFilter} onClick={filter}>
          Use as the filter <kbd>Alt+Enter</kbd>
        </button>
      </p>
    </div>
  );
}

function Remark({ translation: { query, remark } }: { translation: Translation }): JSX.Element {
  return (
    <p class={query ? 'palette-note muted' : 'palette-note warning'} role="status">
      <Cure text={remark} />
    </p>
  );
}

function Offer({ host, onAccept }: { host: string; onAccept: () => void }): JSX.Element {
  return (
    <p class="palette-note palette-actions">
      <button type="button" class="button" onClick={onAccept}>
        Ask {host} <kbd>Ctrl+Enter</kbd>
      </button>
      <span class="faint">Sends your question and a guide to TQL and its fields, but nothing of the model.</span>
    </p>
  );
}

/** Turns English into TQL. The built-in reader answers as the user types; an endpoint is asked once, on request. */
export function QuestionMode({ id, text, onInput, close }: ModeProps): JSX.Element {
  const field = useSelectedField<HTMLInputElement>();
  const proposal = useRef<HTMLTextAreaElement>(null);
  const [sent, setSent] = useState<string>();
  const isSent = sent === text;
  const isEmpty = text.trim() === '';
  const { value, problem } = useAnswer(
    [id, text, isSent],
    isEmpty
      ? undefined
      : async (signal) => ({ text, isSent, ...(await new QueryApi(id).translate(text, isSent, signal)) }),
  );
  const isSettled = problem !== undefined || (value?.text === text && value.isSent === isSent);

  const [entered, setEntered] = useState(false);
  useLayoutEffect(() => {
    if (entered && isSettled) {
      setEntered(false);
      proposal.current?.focus();
      proposal.current?.setSelectionRange(proposal.current.value.length, proposal.current.value.length);
    }
  });

  const ask = (question: string): void => {
    setSent(undefined);
    setEntered(false);
    onInput(question);
    field.current?.focus();
  };
  const send = (): void => {
    setSent(text);
    setEntered(true);
    field.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const key = keyName(event);
    if (key === 'Enter' || key === 'ArrowDown') {
      event.preventDefault();
      setEntered(true);
    } else if (key === 'Ctrl+Enter' && value?.offered) {
      send();
    }
  };

  return (
    <>
      <input
        ref={field}
        aria-label="Question"
        placeholder="A question about the tensors, in English"
        autocomplete="off"
        value={text}
        onInput={(event) => ask(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {isEmpty && <Examples examples={questionExamples} onChoose={ask} />}
      {problem && <ProblemNote problem={problem} />}
      {isSent && !isSettled && (
        <p class="palette-note palette-actions muted">
          <span class="spinner" /> Waiting for the endpoint
        </p>
      )}
      {value?.remark && !isEmpty && <Remark translation={value} />}
      {value?.query && !isEmpty && <Proposal key={value.query} query={value.query} field={proposal} close={close} />}
      {value?.offered && !isSent && <Offer host={value.offered} onAccept={send} />}
      <footer>
        <Hint keys="Enter">go to the query, and again to run it</Hint>
      </footer>
    </>
  );
}
