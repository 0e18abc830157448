import type { JSX } from 'preact';
import type { Token } from '../../api/types';

/** A token as it reads, with its spaces kept, and then as the tokenizer spells it. */
export function TokenLine({ token }: { token: Token }): JSX.Element {
  return (
    <p class="token-line">
      <span class="muted">Token {token.id}</span>
      <bdi class="token-text mono" data-tip="The text that the token stands for, with any spaces.">
        “{token.text}”
      </bdi>
      {token.stored !== token.text && (
        <bdi class="mono faint" data-tip="As the tokenizer spells it.">
          {token.stored}
        </bdi>
      )}
      {token.special && <span class="mark muted">special</span>}
    </p>
  );
}
