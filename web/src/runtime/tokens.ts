const VISIBLE: Record<string, string> = { ' ': '·', '\n': '↵', '\t': '→', '\r': '␍' };

/** A token with its whitespace made visible. */
export function visibleToken(text: string): string {
  return text.replace(/[ \n\t\r]/g, (blank) => VISIBLE[blank] ?? blank) || '∅';
}
