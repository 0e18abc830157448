import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { liveApi } from '../../api/live';
import type { Breakpoint } from '../../api/types';
import { Code, Mistake } from '../../query/Code';
import { Editor } from '../../query/Editor';
import { Notated } from '../../query/Typeset';
import { IconButton } from '../../ui/Icon';
import { attempt, breakpoints } from './state';

const suggestions = ['run.nan_count + run.inf_count > 0', 'run.absmax > 1e4'];

function Row({ breakpoint: { id, condition, enabled, hits, probe } }: { breakpoint: Breakpoint }): JSX.Element {
  return (
    <li class="live-line">
      <label class="spacer">
        <input
          type="checkbox"
          checked={enabled}
          onChange={(event) => attempt(liveApi.enable(id, event.currentTarget.checked))}
        />
        <Code text={condition} />
      </label>
      {probe && (
        <span class="faint" data-tip="It was passed to trace(), and applies to that process alone.">
          from the script
        </span>
      )}
      <span class="muted">{hits === 1 ? '1 hit' : `${hits} hits`}</span>
      <IconButton
        icon="delete"
        label={`Remove ${condition}`}
        tip="Remove"
        onClick={() => attempt(liveApi.remove(id))}
      />
    </li>
  );
}

function NewBreakpoint(): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState('');
  const isBlank = text.trim() === '';
  const { value: check } = useAnswer(
    [text],
    isBlank ? undefined : async (signal) => ({ text, ...(await liveApi.check(text, signal)) }),
  );
  const mistake = check?.text === text ? check.problem : undefined;
  const add = async (): Promise<void> => {
    if (!isBlank && !mistake && (await attempt(liveApi.add(text)))) {
      setText((now) => (now === text ? '' : now));
    }
  };
  const onKey = (key: string): boolean => {
    if (key === 'Enter') {
      void add();
    }
    return key === 'Enter';
  };
  return (
    <>
      <div class="live-line">
        <Editor
          field={field}
          label="New breakpoint"
          placeholder="A condition, such as run.absmax > 1e4 and layer.index >= 10"
          text={text}
          fault={mistake?.span}
          floating
          onInput={setText}
          onKey={onKey}
        />
        <button type="button" class="button" disabled={isBlank || mistake !== undefined} onClick={add}>
          Add
        </button>
      </div>
      {mistake && <Mistake text={text} mistake={mistake} />}
      {!isBlank && <Notated check={check} />}
    </>
  );
}

/** The conditions that pause a pass. The engine keeps them, so every tab has the same. */
export function Breakpoints(): JSX.Element {
  return (
    <section class="live-breakpoints" aria-label="Breakpoints">
      <h3 class="heading">Breakpoints</h3>
      <ul>
        {breakpoints.value.map((breakpoint) => (
          <Row key={breakpoint.id} breakpoint={breakpoint} />
        ))}
      </ul>
      <NewBreakpoint />
      {breakpoints.value.length === 0 && (
        <p class="live-line">
          <span class="faint">Pause at</span>
          {suggestions.map((condition) => (
            <button type="button" key={condition} class="button" onClick={() => attempt(liveApi.add(condition))}>
              <Code text={condition} />
            </button>
          ))}
        </p>
      )}
    </section>
  );
}
