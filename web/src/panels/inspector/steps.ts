// How two stored floats differ, by their bits: sign, exponent and mantissa, with spaces between.

/** Whether both have the same fields, so that their bits can be compared one by one. */
export function areAlike(a: string, b: string): boolean {
  return a !== '' && a.replaceAll('1', '0') === b.replaceAll('1', '0');
}

/** A float's place among the numbers of its type. Both zeros have place 0. */
function placeOf(bits: string): bigint {
  const magnitude = BigInt(`0b${bits.slice(1).replaceAll(' ', '')}`);
  return bits.startsWith('1') ? -magnitude : magnitude;
}

/** How many numbers of their type lie from one finite float to another, or nothing for other values. */
export function stepsBetween(a: string, b: string): bigint | undefined {
  if (!areAlike(a, b) || !/^[01] [01]+ [01]+$/.test(a)) {
    return undefined;
  }
  const steps = placeOf(b) - placeOf(a);
  return steps < 0 ? -steps : steps;
}
