import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { readableRef } from '../api/reference';
import type { Figure, Metric } from '../api/types';
import { placeBeside, placeUnder } from './placement';

const firstDelay = 350;

/** The attributes that make an element explain a figure. Its companion's value is taken from the other figures. */
export function metricTip(
  metric: Metric,
  metrics: ReadonlyMap<string, Metric>,
  figures: readonly Figure[] = [],
): Record<string, string> {
  const companion = metrics.get(metric.companion);
  const value = figures.find(({ id }) => id === metric.companion)?.text;
  const beside = companion ? `\nRead it beside: ${companion.label}${value ? ` (${value})` : ''}.` : '';
  const title = metric.label.toLowerCase() === metric.id ? metric.label : `${metric.label} (${metric.id})`;
  return { 'data-tip-title': title, 'data-tip': metric.explanation + beside };
}

/** Tells show of each element with a tip that the pointer or the keyboard comes to rest on. */
function watchForTips(show: (anchor: HTMLElement | undefined) => void, signal: AbortSignal): void {
  let current: HTMLElement | undefined;
  let isShown = false;
  let timer = 0;
  const moveTo = (anchor: HTMLElement | undefined): void => {
    clearTimeout(timer);
    current = anchor;
    // Once one tip is up, its neighbours follow at once.
    isShown &&= anchor !== undefined;
    show(isShown ? anchor : undefined);
    if (anchor && !isShown) {
      timer = window.setTimeout(() => {
        isShown = anchor.isConnected;
        show(isShown ? anchor : undefined);
      }, firstDelay);
    }
  };
  const enter = ({ target, type }: Event): void => {
    if (target instanceof Element && (type === 'pointermove' || target.matches(':focus-visible'))) {
      const anchor = target.closest<HTMLElement>('[data-tip]') ?? undefined;
      if (anchor !== current) {
        moveTo(anchor);
      }
    }
  };
  const dismiss = (): void => {
    clearTimeout(timer);
    isShown = false;
    show(undefined);
  };
  const options = { signal, capture: true, passive: true };
  for (const type of ['pointermove', 'focusin']) {
    addEventListener(type, enter, options);
  }
  for (const type of ['pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, dismiss, options);
  }
  // No event says that an element is gone, but the pointer is then over another.
  addEventListener('pointerover', () => current?.isConnected === false && dismiss(), options);
  document.documentElement.addEventListener('pointerleave', () => moveTo(undefined), { signal });
}

/**
 * The page's one tooltip. An element asks for it with data-tip, and for a heading in it with data-tip-title. Inside a
 * list marked data-tips-beside, it keeps clear of the other rows.
 */
export function Tooltip(): JSX.Element | undefined {
  const element = useRef<HTMLDivElement>(null);
  const [anchor, setAnchor] = useState<HTMLElement>();

  useLayoutEffect(() => {
    const listening = new AbortController();
    watchForTips(setAnchor, listening.signal);
    return () => listening.abort();
  }, []);

  useLayoutEffect(() => {
    if (element.current && anchor) {
      element.current.togglePopover(true);
      const place = anchor.closest('[data-tips-beside]') ? placeBeside : placeUnder;
      place(element.current, anchor);
    }
    anchor?.setAttribute('aria-describedby', 'tooltip');
    return () => anchor?.removeAttribute('aria-describedby');
  }, [anchor]);

  return (
    anchor && (
      <div ref={element} id="tooltip" class="tooltip" role="tooltip" popover="manual">
        {anchor.dataset.tipTitle && <strong>{anchor.dataset.tipTitle}</strong>}
        {readableRef(anchor.dataset.tip ?? '')}
      </div>
    )
  );
}
