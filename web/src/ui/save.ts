/** Has the browser download a URL, which it streams to disk however large it is. */
export function saveUrl(url: string, name = ''): void {
  const link = document.createElement('a');
  link.href = url;
  link.download = name;
  link.click();
}

export function saveBlob(name: string, blob: Blob): void {
  const url = URL.createObjectURL(blob);
  saveUrl(url, name);
  // The browser reads the blob after this returns.
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
