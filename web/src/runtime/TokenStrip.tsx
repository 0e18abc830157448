import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RunTokens } from '../api/types';
import { formatCount } from '../ui/format';
import { PlaceField } from '../ui/PlaceField';
import { moveToken } from './player';
import { batch, selectBatch, selectToken, token, tokenTexts } from './state';
import { visibleToken } from './tokens';

/** A longer sequence is shown a page at a time. */
const PAGE = 256;

const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -PAGE,
  PageDown: PAGE,
  Home: -Number.MAX_SAFE_INTEGER,
  End: Number.MAX_SAFE_INTEGER,
};

function takeKey(event: KeyboardEvent): void {
  const by = MOVES[event.key];
  if (by !== undefined && !event.altKey) {
    event.preventDefault();
    moveToken(by);
  } else if (event.key === 'Escape' && token.peek() !== undefined) {
    event.preventDefault();
    selectToken(undefined);
  }
}

function kindOf({ padding, past }: RunTokens, position: number): string | undefined {
  if (padding?.[batch.value]?.[position]) {
    return 'padding';
  }
  return position < past ? 'cached' : undefined;
}

function Token({ text, position, kind }: { text: string; position: number; kind: string | undefined }): JSX.Element {
  const isSelected = position === token.value;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the list takes the keys.
    // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus, and names its active option.
    <div
      id={`run-token-${position}`}
      role="option"
      class={kind}
      aria-selected={isSelected}
      data-tip={[`Position ${position}`, kind].filter(Boolean).join(', ')}
      onClick={() => selectToken(isSelected ? undefined : position)}
    >
      {visibleToken(text)}
    </div>
  );
}

/** The tokens of one sequence. The selected one is every view's. */
export function TokenStrip({ tokens }: { tokens: RunTokens }): JSX.Element {
  const texts = tokenTexts.value;
  const selected = token.value;
  const list = useRef<HTMLDivElement>(null);
  const anchor = selected ?? Math.min(tokens.past, texts.length - 1);
  const [turned, turnTo] = useState<{ anchor: number; first: number }>();
  const first = turned?.anchor === anchor && turned.first < texts.length ? turned.first : anchor - (anchor % PAGE);
  const later = texts.length - first - PAGE;
  useLayoutEffect(() => {
    list.current?.querySelector(`#run-token-${anchor}`)?.scrollIntoView({ block: 'nearest' });
  }, [anchor]);

  const turn = (by: number, label: string) => (
    <button type="button" class="button" onClick={() => turnTo({ anchor, first: first + by * PAGE })}>
      {label}
    </button>
  );
  return (
    <div class="run-tokens">
      {tokens.texts.length > 1 && (
        <PlaceField label="Sequence" value={batch.value} count={tokens.texts.length} onChange={selectBatch} />
      )}
      {first > 0 && turn(-1, `${formatCount(first)} earlier`)}
      <div
        ref={list}
        role="listbox"
        class="mono"
        aria-label="Tokens"
        aria-orientation="horizontal"
        aria-activedescendant={selected === undefined ? undefined : `run-token-${selected}`}
        tabIndex={0}
        onKeyDown={takeKey}
      >
        {texts.slice(first, first + PAGE).map((text, place) => (
          <Token key={first + place} text={text} position={first + place} kind={kindOf(tokens, first + place)} />
        ))}
      </div>
      {later > 0 && turn(1, `${formatCount(later)} later`)}
      {tokens.past > 0 && (
        <span
          class="faint"
          data-tip="They come from the KV cache. This step attends to them, and has no rows for them."
        >
          {formatCount(tokens.past)} cached
        </span>
      )}
    </div>
  );
}
