type KeyPress = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

/**
 * Names a key press as commands do: Ctrl+P, Shift+F, Alt+ArrowLeft, F1, +. Command counts as Ctrl. Shift and Alt are
 * left out where they only chose the character, since that differs between keyboards.
 */
export function keyName(press: KeyPress): string {
  const isCharacter = press.key.length === 1;
  const isSymbol = isCharacter && press.key.toLowerCase() === press.key.toUpperCase();
  const parts = [
    (press.ctrlKey || press.metaKey) && 'Ctrl',
    press.altKey && !isSymbol && 'Alt',
    press.shiftKey && !isSymbol && 'Shift',
    isCharacter ? press.key.toUpperCase() : press.key,
  ];
  return parts.filter(Boolean).join('+');
}

/** Whether a key is left to a text field that has the focus. */
export function isTyping(name: string): boolean {
  return !/^(Ctrl\+(Shift\+)?[A-Z]|(Shift\+)?F\d+)$/.test(name);
}

/** Whether a key is left to a slider or a checkbox that has the focus. Characters mean nothing to those. */
export function isAdjusting(name: string): boolean {
  return /^(Shift\+)?(Arrow\w+|Page\w+|Home|End|Enter| )$/.test(name);
}

const arrows: Record<string, string> = { ArrowLeft: '←', ArrowRight: '→', ArrowUp: '↑', ArrowDown: '↓' };

/** A key as it is shown to the user. */
export function keyLabel(name: string): string {
  return name.replace(/Arrow\w+/, (arrow) => arrows[arrow] ?? arrow).replace('Escape', 'Esc');
}

/** Whether a click adds to the selection or takes from it, and does not replace it. */
export function isToggling(click: Pick<MouseEvent, 'shiftKey' | 'ctrlKey' | 'metaKey'>): boolean {
  return click.shiftKey || click.ctrlKey || click.metaKey;
}
