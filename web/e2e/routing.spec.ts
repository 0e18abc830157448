import { readFileSync } from 'node:fs';
import { expect, test } from './space-page';

interface Reference {
  layers: { choices: number[][]; gates: number[][]; load: number[]; qOutput: { hottestChannel: number } }[];
}

/** PyTorch's own figures for the last step of the demo's run. */
const { layers }: Reference = JSON.parse(
  readFileSync(new URL('../../testdata/reference/demo-run.json', import.meta.url), 'utf8'),
);

test('the Galaxy shows loads, unused experts and a token’s path', async ({ page, space }) => {
  await space.open('demo:tuned+demo:run', 'galaxy', { routed: 'step' });
  const load = layers[1]?.load ?? [];
  const busiest = load.indexOf(Math.max(...load));
  await expect(page.getByRole('region', { name: 'Load' }).getByRole('button', { name: 'layer 1' })).toContainText(
    `Never used: expert ${load.indexOf(0)}`,
  );

  await space.click(`/layer/1/moe/expert/${busiest}`);
  await expect(page.getByRole('region', { name: 'Routing' })).toContainText(`${load[busiest]} of 11 tokens`);

  const path = page.getByRole('region', { name: 'Path of a token' });
  await path.getByRole('button', { name: 'reverse' }).click();
  const hops = layers.flatMap(({ choices, gates }) =>
    (choices[1] ?? []).map((expert, rank) => `expert ${expert} ${gates[1]?.[rank]?.toFixed(2)}`),
  );
  await expect(path.getByRole('button', { name: 'expert' })).toHaveText(hops);
});

test('a weight leads to its activations, a hot channel to its row, and a profile to a step', async ({
  page,
  workbench,
}) => {
  await workbench.open('demo:tuned+demo:run', { node: '/layer/1/attn/q/weight', view: 'profile' });
  const runtime = page.locator('.inspector').getByRole('region', { name: 'Runtime' });
  await expect(runtime).toContainText('gradient ÷ weight');
  await runtime.getByRole('button', { name: 'output', exact: true }).click();

  await runtime.getByRole('button', { name: 'Over steps' }).click();
  const chart = page.getByRole('img', { name: 'Profile over steps' });
  await expect(chart.locator('[data-role]')).toHaveCount(layers.length);

  const channel = layers[1]?.qOutput.hottestChannel;
  await page
    .getByRole('region', { name: 'Made by' })
    .getByRole('button', { name: `layer.1.attn.q row ${channel}` })
    .click();
  await expect(page.locator('.region-name')).toContainText(`row ${channel}`);

  await runtime.getByRole('button', { name: 'Over steps' }).click();
  await runtime.getByRole('button', { name: 'output', exact: true }).click();
  await page.getByRole('button', { name: 'Layers × steps' }).click();
  await expect(page.locator('.plot')).toHaveAttribute('aria-busy', 'false');
  await expect(chart).toContainText('attn.q.output');
  await chart.click();
  await expect(page).toHaveURL(/run(@|%40)2/);
});
