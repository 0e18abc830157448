// The journey of docs/guide/first-nan.md.
import { join } from 'node:path';
import { expect, test } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';
import { type TestCapture, writeRun } from './tmrun';

const HUGE = 2 ** 127;
const tokens = { ids: [[5, 6]], texts: [['big', ' cat']] };

/** Weight [2, 1] of `second` is huge, and only the second token gives it an input that makes it overflow. */
function writeOverflow(folder: string): string {
  const shape = [3, 3];
  const model = writeSafetensors(join(folder, 'model.safetensors'), {
    'first.weight': tensorOf(shape, () => 1),
    'second.weight': tensorOf(shape, (index) => (index === 7 ? HUGE : 1)),
  });
  const head = {
    model,
    modules: ['', 'first', 'second'].map((name) => ({ name, class: 'Linear' })),
    parameters: ['first.weight', 'second.weight'].map((name) => ({ name, dtype: 'F32', shape })),
  };
  const capture = (module: string, kind: string, values: number[]): TestCapture => {
    return { module, kind, values, shape: [1, 2, 3], dtype: 'F32' };
  };
  const step = (hidden: number[], output: number[]) => [
    capture('first', 'output', hidden),
    capture('second', 'input', hidden),
    capture('second', 'output', output),
  ];
  const sound = step([1, 0, 1, 1, 0, 1], [2, 2, 2, 2, 2, 2]);
  const faulty = step([1, 0, 1, 1, 4, 1], [2, 2, 2, 6, 6, Number.POSITIVE_INFINITY]);
  return writeRun(join(folder, 'run.tmrun'), head, tokens, sound, faulty, sound);
}

test('a run leads to its first Inf, and from there to the one weight behind it', async ({ workbench, frame, page }) => {
  await workbench.open(writeOverflow(workbench.folder), { node: 'first.output', view: 'heatmap' });
  await frame.showProblems();
  await expect(frame.problems).toContainText(/step 1, second \(Linear\) made the first NaN.*token 1, " cat"/);
  await expect(frame.problems).toContainText('multiplied an input of 4');

  const scalar = page.getByRole('region', { name: 'Scalar' });
  await frame.press('!');
  await frame.expectAt('second', 'output', '[0, 1, 2]');
  await expect(scalar).toContainText('0x7F800000');

  await frame.search('>Weight behind the first NaN');
  await frame.expectAt('second', 'weight', '[2, 1]');
  await expect(scalar).toContainText('0x7F000000');
});
