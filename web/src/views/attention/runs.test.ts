import { expect, test } from 'vitest';
import { formatRun, parseRun, withoutPadding } from './runs';

test('a range is read as Python slices, and nonsense is the whole axis', () => {
  const read = { '3': '3', '2:6': '2:6', ':4': '0:4', '-3:': '7:10', '-1': '9', '4:99': '4:10', ' 1 : -1 ': '1:9' };
  for (const [text, run] of Object.entries(read)) {
    expect(formatRun(parseRun(text, 10))).toBe(run);
  }
  for (const text of [undefined, '', '6:2', '10', 'cat', '1.5']) {
    expect(parseRun(text, 10)).toEqual({ start: 0, length: 10 });
  }
});

test('padding is cut off the ends of a run, and a run of padding alone stays', () => {
  const padding = [true, true, false, true, false, true];
  const cut = { '0:6': '2:5', '3:6': '4', '0:3': '2', '0:2': '0:2' };
  for (const [text, run] of Object.entries(cut)) {
    expect(formatRun(withoutPadding(parseRun(text, 6), padding))).toBe(run);
  }
});
