import { expect, test } from './heatmap-page';
import { tensorOf } from './safetensors';

test.use({
  launchOptions: ({ launchOptions }, use) =>
    use({ ...launchOptions, args: [...(launchOptions.args ?? []), '--disable-webgl2'] }),
});

test('a browser without WebGL2 is told what it lacks and how to get it', async ({ heatmap }) => {
  await heatmap.open(tensorOf([4, 4], (index) => index));
  await expect(heatmap.root.getByRole('alert')).toContainText('The heatmap needs WebGL2');
  await expect(heatmap.root.getByRole('alert')).toContainText('hardware acceleration');
});
