// A browser drops the focus to the body when its holder goes, and the user of a keyboard then has no place.

export const textFields = 'textarea, input:not([type=range], [type=checkbox], [type=radio])';

/** The holder of the focus and its ancestors, the innermost first: in the page, and in a dialog over it. */
const trails = { page: [] as HTMLElement[], dialog: [] as HTMLElement[] };
let isByKeys = false;

/** An element and its ancestors under the body. */
export function ancestryOf(element: Element | null | undefined): Element[] {
  return element && element !== document.body ? [element, ...ancestryOf(element.parentElement)] : [];
}

/** Gives the focus even to an element that takes none by itself, and says whether it could. */
export function lendFocus(element: HTMLElement, options?: FocusOptions): boolean {
  if (element.tabIndex < 0 && !element.hasAttribute('tabindex')) {
    element.tabIndex = -1;
    const takeBack = (): void => {
      // Leaving the window is a blur too.
      if (document.activeElement !== element) {
        element.removeAttribute('tabindex');
        element.removeEventListener('blur', takeBack);
      }
    };
    element.addEventListener('blur', takeBack);
  }
  element.focus(options);
  return document.activeElement === element && !element.matches(':disabled');
}

/** Gives the keyboard from a field to its pane, where single keys are commands. */
export function leaveForPane(field: Element): void {
  field.closest<HTMLElement>('.pane')?.focus();
}

/** Stands in for an ancestor of what was lost. A whole pane or page has a better place than its own edge. */
function heirOf(ancestor: HTMLElement): HTMLElement {
  const pane = ancestor.matches('main, .workbench, .dock, .dock :not(.pane, .pane *, .dv-tab)')
    ? document.querySelector<HTMLElement>('.pane[aria-label=View]')
    : ancestor.matches('.pane, .pane > *') && ancestor.closest<HTMLElement>('.pane');
  return pane ? (pane.querySelector<HTMLElement>(`[data-focus]:not(${textFields})`) ?? pane) : ancestor;
}

function restore(): void {
  if (!document.activeElement?.matches('body, :disabled')) {
    return;
  }
  for (const element of [...trails.dialog, ...trails.page]) {
    if (element.isConnected && lendFocus(heirOf(element), { preventScroll: true })) {
      return;
    }
  }
}

function note(): void {
  const trail = ancestryOf(document.activeElement).filter((element) => element instanceof HTMLElement);
  const depth = trail.findIndex((element) => element instanceof HTMLDialogElement);
  trails.dialog = trail.slice(0, depth + 1);
  if (depth < 0) {
    trails.page = trail;
  }
}

/** From now on, a focus whose holder is removed, hidden or disabled goes to the nearest thing that is left. */
export function keepFocus(): void {
  const onPointerDown = (): void => {
    isByKeys = false;
    // A click on nothing may give the focus up on purpose.
    if (!document.querySelector(':modal')) {
      trails.page = [];
    }
  };
  // The arrow keys change a list at each step, so only the pointer's choice is final.
  const onChange = ({ target }: Event): void => {
    if (!isByKeys && target instanceof HTMLSelectElement && target.matches('.stage :focus:not(form *)')) {
      leaveForPane(target);
    }
  };
  addEventListener('keydown', () => (isByKeys = true), { capture: true });
  addEventListener('pointerdown', onPointerDown, { capture: true });
  addEventListener('pointerup', note, { capture: true });
  addEventListener('change', onChange);
  addEventListener('focusin', note);
  addEventListener('focusout', ({ relatedTarget }) => relatedTarget === null && requestAnimationFrame(restore));
  new MutationObserver(restore).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ['disabled'],
  });
}
