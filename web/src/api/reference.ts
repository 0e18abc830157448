/** Whether a reference holds a whole recipe that has not been saved. */
export function isDraftRef(ref: string): boolean {
  return ref.startsWith('morph:');
}

/** A reference as it is shown. That of an unsaved morph is long, and says nothing to a reader. */
export function readableRef(ref: string): string {
  return ref.replace(/\bmorph:[\w-]{16,}/g, 'an unsaved morph');
}
