import { join } from 'node:path';
import { expect, test } from './frame';
import { type TestCapture, writeRun } from './tmrun';

const head = { modules: ['', 'coarse', 'light', 'first', 'second'].map((name) => ({ name, class: 'Linear' })) };
const tokens = { ids: [[5, 6]], texts: [['big', ' cat']] };

function stepWith(odd: number): TestCapture[] {
  const common = { kind: 'output', shape: [1, 2, 3], dtype: 'F32' as const, values: [1, 2, 3, 4, 5, 6] };
  return [
    { ...common, module: 'coarse', level: 'tiles' },
    { ...common, module: 'light', level: 'stats' },
    { ...common, module: 'first', values: [1, 2, 3, 4, 5, odd] },
    { ...common, module: 'second', values: [odd, 2, 3, 4, 5, 6] },
  ];
}

test('light captures say what they lack, and one key goes to a divergence', async ({ workbench, frame, page }) => {
  const write = (name: string, ...odd: number[]) =>
    writeRun(join(workbench.folder, name), head, tokens, ...odd.map(stepWith));
  const [sound, faulty] = [write('a.tmrun', 6, 6, 6), write('b.tmrun', 6, Number.NaN, 6)];

  await workbench.open(faulty, { node: 'light.output', view: 'heatmap' });
  await expect(frame.view).toContainText('The values were not captured');
  await expect(frame.inspector).toContainText('3.8944'); // the RMS of 1 to 6
  await expect(frame.status).toContainText('Statistics only');
  await frame.search('coarse.output');
  await frame.press('Enter');
  await expect(frame.view).toContainText('zooming shows no more');
  await expect(page.locator('.heatmap')).toHaveAttribute('aria-busy', 'false');
  await frame.heatmap.hover();
  await expect(page.locator('.heatmap-readout')).toContainText('Mean3.5');

  await page.evaluate((model) => {
    location.hash = new URLSearchParams({ model }).toString();
  }, `${sound}..${faulty}`);
  await expect(page.getByRole('region', { name: 'What happened' })).toContainText('diverge in step 1 at first.output');
  await expect(page.getByRole('region', { name: 'Change map' })).toBeVisible();
  await expect(frame.view).not.toContainText('Verdict');
  await frame.press('~');
  await frame.expectAt('first.output');
  await expect(page).toHaveURL(/a\.tmrun(@|%40)1/);
});

test('a run without NaN says so calmly, and its whole numbers keep their digits', async ({
  workbench,
  frame,
  page,
}) => {
  const run = writeRun(join(workbench.folder, 'run.tmrun'), head, tokens, stepWith(50256));
  await workbench.open(run, { node: 'first.output' });
  await expect(frame.inspector.getByRole('region', { name: 'Runtime' })).toContainText('50,256');
  await frame.press('!');
  await expect(page.locator('.notices').getByRole('status')).toContainText('No step of this run holds a NaN');
  await expect(frame.notices).toBeHidden();
});
