import type { Page } from '@playwright/test';
import { expect } from './fixture';

/** The keys of the URL's hash, which hold the place that is shown. */
export function hashOf(page: Page): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
}

/** Waits until a key of the hash has a value, or with undefined until it is gone. */
export async function expectParam(page: Page, key: string, value: string | undefined): Promise<void> {
  await expect.poll(() => hashOf(page)[key]).toBe(value);
}
