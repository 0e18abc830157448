// docs/guide/first-look.md
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from './fixture';
import { StandInHub } from './hub';
import { test } from './project-page';
import { tensorOf, writeSafetensors } from './safetensors';

const [hidden, width] = [512, 128];

/** Two layers of GPT-2's feed-forward blocks. The largest value is 17.5, at [300, 47] of each down projection. */
function tinyGpt2(folder: string): Buffer {
  const layers = [0, 1].flatMap((layer) => [
    [`h.${layer}.ln_2.weight`, tensorOf([width], () => 1)],
    [`h.${layer}.mlp.c_fc.weight`, tensorOf([width, hidden], Math.cos)],
    [
      `h.${layer}.mlp.c_proj.weight`,
      tensorOf([hidden, width], (at) => (at === 300 * width + 47 ? 17.5 : Math.sin(at))),
    ],
  ]);
  return readFileSync(writeSafetensors(join(folder, 'upload'), Object.fromEntries(layers)));
}

// Heatmaps are drawn in software here, at a cost for every pixel.
test.use({ viewport: { width: 1100, height: 560 } });

test('from a Hub model to one value, and back there after quitting', async ({ workbench, frame, project, page }) => {
  const hub = new StandInHub(tinyGpt2(workbench.folder));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  const expectAtTheValue = async (): Promise<void> => {
    await frame.expectAt('layer 1', 'mlp', 'down_proj.weight', '[300, 47]');
    await expect(frame.inspector).toContainText('0x418C0000');
  };

  try {
    await workbench.open(StandInHub.repository);
    await frame.row('layer 1').click();
    hub.sent = 0;
    await frame.row('mlp').click();
    await frame.view.getByRole('button', { name: 'down_proj.weight' }).click();
    await expect(frame.figure('max')).toHaveText('17.5');
    // Ranges are fetched in whole blocks, so a little of the neighbours comes too.
    expect(hub.sent).toBeLessThan(1.1 * hidden * width * 4);
    await expect(frame.heatmap).toBeVisible();
    await frame.press('e');
    await expectAtTheValue();
    await project.answer('b', 'The largest weight');
    await project.answer('Control+s', 'study.tmproj');
    await expect(project.menu).toHaveText('study');
    await workbench.stop();
  } finally {
    hub.close();
  }

  // Neither way back needs the Hub.
  await workbench.open('study.tmproj');
  await expectAtTheValue();
  await workbench.stop();

  await workbench.open();
  const firstChoice = page.locator('.start-choice').first();
  await expect(firstChoice).toContainText('study.tmproj');
  await firstChoice.click();
  await expectAtTheValue();
  await frame.press('Shift+B');
  await expect(project.panel).toContainText('The largest weight');
});
