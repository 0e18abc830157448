import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { runCommand } from '../commands';
import { inspection } from '../context';
import { Dialog } from '../ui/Dialog';
import { stepFocus } from '../ui/stepping';
import { templates } from './templates';

const isOpen = signal(false);

export function askForTemplate(): void {
  isOpen.value = true;
}

function close(): void {
  isOpen.value = false;
}

function start(command: string): void {
  close();
  runCommand(command);
}

/** The ways to begin a morph. */
export function Gallery(): JSX.Element {
  const label = inspection.model.value?.label;
  return (
    <div class="gallery" role="toolbar" aria-label="Templates" tabIndex={-1} data-focus onKeyDown={stepFocus}>
      <header>
        <div class="spacer">
          <h2>{label ? `Build a model from ${label}` : 'Build a model from others'}</h2>
          <p class="muted">A morph opens at once, and is computed as you look. Nothing is written until you say so.</p>
        </div>
        <button type="button" class="button" onClick={() => start('morph.open')}>
          Open a recipe…
        </button>
        <button type="button" class="button" onClick={() => start('morph.paste')}>
          Paste mergekit YAML…
        </button>
      </header>
      <div class="gallery-cards">
        {templates.map(({ id, title, summary }) => (
          <button type="button" key={id} aria-label={title} data-item onClick={() => start(`morph.template.${id}`)}>
            <strong>{title}</strong>
            <span class="muted">{summary}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

export function GalleryDialog(): JSX.Element | null {
  return isOpen.value ? (
    <Dialog label="New morph" class="gallery-dialog" onClose={close}>
      <Gallery />
    </Dialog>
  ) : null;
}
