// Preferences are kept in the browser. One that forbids storage only forgets them.

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`tensormorph.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: string): void {
  try {
    localStorage.setItem(`tensormorph.${key}`, value);
  } catch {
    // The preference lasts as long as the page.
  }
}
