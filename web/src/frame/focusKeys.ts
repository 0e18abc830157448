// The keys that move between the parts of the window, and to what only a pointer would otherwise come to rest on.
import { commands } from '../commands';
import { lendFocus } from '../ui/focus';
import { stepIndex } from '../ui/stepping';

const PARTS = '.top-bar, .start, .start-files, .pane, .notices, .status-bar';
const CONTROLS = ':is(input, textarea, select, button):enabled';

function shownIn(scope: ParentNode, selector: string): HTMLElement[] {
  const all = [...scope.querySelectorAll<HTMLElement>(selector)];
  return all.filter((element) => element.checkVisibility() && !element.closest('[inert]'));
}

function entryOf(part: HTMLElement): HTMLElement | undefined {
  return part.matches('.pane') ? (shownIn(part, '[data-focus]')[0] ?? part) : shownIn(part, CONTROLS)[0];
}

function goToPart(by: 1 | -1): void {
  const parts = shownIn(document, PARTS).filter(entryOf);
  const focused = document.activeElement;
  // A panel's tab lies outside its pane.
  const own =
    focused?.closest<HTMLElement>(PARTS) ?? focused?.closest('.dv-groupview')?.querySelector<HTMLElement>('.pane');
  const place = own ? parts.indexOf(own) : -1;
  const next = parts.at(place < 0 ? 0 : (place + by) % parts.length);
  if (next) {
    entryOf(next)?.focus();
  }
}

/** Goes to the next thing with a tip that Tab passes over. From there the keys of a list go to the others. */
function explain(): void {
  const focused = document.activeElement;
  const scope = focused?.closest(`dialog, .menu, ${PARTS}`) ?? document;
  const tips = shownIn(scope, `[data-tip]:not(${CONTROLS}, :disabled)`);
  const anchor = document.getElementById(focused?.getAttribute('aria-activedescendant') ?? '')?.previousSibling;
  const follows = (tip: Element) =>
    (anchor ?? focused ?? tip).compareDocumentPosition(tip) & Node.DOCUMENT_POSITION_FOLLOWING;
  const visit = (tip: HTMLElement | undefined): void => {
    if (!tip || !lendFocus(tip)) {
      return;
    }
    const leaving = new AbortController();
    const onKeyDown = (event: KeyboardEvent): void => {
      const next = stepIndex(event.key, tips.indexOf(tip), tips.length);
      if (next !== undefined) {
        event.preventDefault();
        event.stopPropagation();
        leaving.abort();
        visit(tips[next]);
      }
    };
    tip.addEventListener('keydown', onKeyDown, { signal: leaving.signal });
    tip.addEventListener('blur', () => leaving.abort(), { signal: leaving.signal });
  };
  visit(tips.find(follows) ?? tips[0]);
}

const group = 'Window';

commands.register(
  { id: 'part.next', title: 'Go to the next panel or bar', group, key: 'F6', run: () => goToPart(1) },
  { id: 'part.previous', title: 'Go to the previous panel or bar', group, key: 'Shift+F6', run: () => goToPart(-1) },
  { id: 'explain', title: 'Read the tips here, with ↑ and ↓', group, key: 'Shift+F1', inDialogs: true, run: explain },
);
