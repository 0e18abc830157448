import { signal } from '@preact/signals';
import { recall, remember } from './storage';

type Theme = 'dark' | 'light';

/** The theme in force. The page's CSS variables have changed by the time that a subscriber hears of it. */
export const theme = signal<Theme>(recall('theme') === 'light' ? 'light' : 'dark');
document.documentElement.dataset.theme = theme.value;

export function toggleTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  document.documentElement.dataset.theme = next;
  theme.value = next;
  remember('theme', next);
}
