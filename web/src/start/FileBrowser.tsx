import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api } from '../api/client';
import type { FolderEntry, Start } from '../api/types';
import { inspection } from '../context';
import { isProjectFile } from '../context/spot';
import { formatBytes, formatCount } from '../ui/format';
import { Icon, IconButton } from '../ui/Icon';
import { Empty, Loading, ProblemState } from '../ui/states';
import { stepFocus } from '../ui/stepping';

/** Where the user last browsed to. It outlives the start page. */
const browsed = signal<string | undefined>(undefined);

function browse(path: string): void {
  browsed.value = path;
}

function Entry({ entry }: { entry: FolderEntry }): JSX.Element {
  const { name, path, isFolder, isModel, bytes } = entry;
  const fileIcon = isProjectFile(name) ? 'project' : 'tensor';
  return (
    <div class="browser-entry">
      <button type="button" class="item" data-item onClick={() => (isFolder ? browse(path) : inspection.open(path))}>
        <Icon name={isFolder ? 'folder' : fileIcon} />
        <span class="clipped spacer">{name}</span>
        {!isFolder && <span class="number faint">{formatBytes(bytes)}</span>}
      </button>
      {isFolder && isModel && (
        <button type="button" class="button" aria-label={`Open ${name}`} onClick={() => inspection.open(path)}>
          Open
        </button>
      )}
    </div>
  );
}

/** The folders and model files of the machine that tmorph runs on. */
export function FileBrowser({ start }: { start: Start }): JSX.Element {
  const path = browsed.value ?? start.folder;
  const { value: folder, problem, retry } = useAnswer([path], (signal) => api.folder(path, signal));

  // The row that led here is gone, and the keyboard would be lost with it.
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.scrollTo({ top: 0 });
    if (browsed.value !== undefined && document.activeElement === document.body) {
      list.current?.focus();
    }
  }, [folder]);

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    if (event.key === 'Backspace' && folder?.parent) {
      browse(folder.parent);
    }
    stepFocus(event);
  };

  return (
    <section class="browser" aria-label="Files">
      <header>
        <IconButton
          icon="up"
          label="Parent folder"
          disabled={!folder?.parent}
          onClick={() => browse(folder?.parent ?? '')}
        />
        <input
          class="field mono spacer"
          aria-label="Folder"
          spellcheck={false}
          key={folder?.path ?? path}
          defaultValue={folder?.path ?? path}
          onChange={(event) => browse(event.currentTarget.value)}
        />
        {folder?.isModel && (
          <button type="button" class="button primary" onClick={() => inspection.open(folder.path)}>
            Open this folder
          </button>
        )}
      </header>
      <div
        class="browser-list"
        ref={list}
        role="toolbar"
        aria-orientation="vertical"
        tabIndex={-1}
        onKeyDown={onKeyDown}
      >
        {folder?.entries.map((entry) => (
          <Entry key={entry.path} entry={entry} />
        ))}
        {folder && folder.omitted > 0 && (
          <p class="item muted">{formatCount(folder.omitted)} more are not listed. Type a path to reach one.</p>
        )}
        {folder?.entries.length === 0 && <Empty title="No folders, models or projects here" />}
        {problem && <ProblemState problem={problem} onRetry={retry} />}
        {!folder && !problem && <Loading label="Listing the folder" />}
      </div>
      <footer>
        {start.places.map(({ ref, label }) => (
          <button type="button" key={ref} class="menu-button muted" data-tip={ref} onClick={() => browse(ref)}>
            {label}
          </button>
        ))}
      </footer>
    </section>
  );
}
