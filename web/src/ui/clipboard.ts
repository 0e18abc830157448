import { signal } from '@preact/signals';

/** What became of the last copy, for a moment after it. */
export const copyNotice = signal<string | undefined>(undefined);

const noticeTime = 2000;
let noticeTimer = 0;

/** Browsers withhold the clipboard API from plain HTTP to another machine, but still honour the old command. */
function copyByCommand(text: string): boolean {
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  addEventListener('copy', supply);
  const copied = document.execCommand('copy');
  removeEventListener('copy', supply);
  return copied;
}

/** Copies text, and says so: what is its name in that notice, as in "the address". */
export async function copyText(text: string, what: string): Promise<void> {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copied = copyByCommand(text);
  }
  copyNotice.value = copied ? `Copied ${what}` : `The browser refused to copy ${what}`;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => {
    copyNotice.value = undefined;
  }, noticeTime);
}
