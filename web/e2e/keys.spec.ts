import { expect, test } from './frame';

/** Esc undoes one thing at a time, so its commands are meant to queue. */
const SHARED_ON_PURPOSE = 'Esc';

test.use({ viewport: { width: 1000, height: 500 }, reducedMotion: 'reduce' });

// Whether a command is enabled depends on what is mounted, so this takes the whole workbench.
test('in no view do two enabled commands share a key', async ({ frame, page, workbench }) => {
  const place = { node: '/layer/1/moe/expert/0/up/weight', cell: '1,2' };
  await workbench.open('demo:base', { ...place, filter: 'rms > 0', hidden: '/layer/0' });
  await expect(frame.breadcrumb).toBeVisible();
  const list = page.getByRole('dialog', { name: 'Keys' });
  const seen = new Set<string>();
  const nextView = async (dimension: string): Promise<string> => {
    await frame.press(dimension);
    await page.waitForFunction(() => !document.querySelector('.pane[aria-label=View] [aria-busy=true]'));
    return (await frame.viewTitle()) ?? '';
  };
  for (const dimension of ['1', '2', '3']) {
    for (let view = await nextView(dimension); !seen.has(view); view = await nextView(dimension)) {
      seen.add(view);
      await frame.press('F1');
      await expect(list).toBeVisible();
      const keys = await list.locator('p:not(.faint) kbd').allTextContents();
      const shared = keys.filter((key, at) => key !== SHARED_ON_PURPOSE && keys.indexOf(key) !== at);
      expect(keys, view).toContain('F1');
      expect(shared, view).toEqual([]);
      await frame.press('Escape');
      await expect(list).toBeHidden();
    }
  }
  expect([...seen]).toEqual(expect.arrayContaining(['Architecture', 'Layer Stack', 'MatMul', 'Profile']));
});
