function withMinusSign(text: string): string {
  return text.replace(/^-/, '−');
}

/** The plain and the exponential form of a value, rounded to so many significant digits. */
function spellings(value: number, digits: number): string[] {
  const rounded = Number(value.toPrecision(digits));
  const exponential = rounded.toExponential().replace('e+', 'e');
  const magnitude = Math.abs(rounded);
  // In plain form, a rounded large number would end in zeros that pass for its digits.
  const plainIsTrue = rounded === value || magnitude < 10 ** digits;
  return plainIsTrue && magnitude >= 1e-4 && magnitude < 1e7 ? [String(rounded), exponential] : [exponential];
}

/** Fits a value's exact text into so many characters by rounding it. Gives nothing where even one digit is too long. */
export function fitText(text: string, characters: number): string | undefined {
  if (text.length <= characters) {
    return withMinusSign(text);
  }
  const value = Number(text);
  if (!Number.isFinite(value)) {
    return undefined;
  }
  // Beyond 15 digits, a double no longer holds what a 64-bit integer's text said.
  for (let digits = Math.min(characters, 15); digits > 0; digits--) {
    const fitting = spellings(value, digits).find((spelling) => spelling.length <= characters);
    if (fitting) {
      return withMinusSign(fitting);
    }
  }
  return undefined;
}
