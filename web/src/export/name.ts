/** A name as the start of a file's, on any system. */
export function fileStemOf(name: string): string {
  const stem = name.replace(/[^\w.-]+/g, '_').replace(/^[_.]+|[_.]+$/g, '');
  return stem.slice(0, 120) || 'model';
}
