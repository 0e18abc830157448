import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { test as base, expect } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';

const modules = [
  'self_attn.q_proj',
  'self_attn.k_proj',
  'self_attn.v_proj',
  'self_attn.o_proj',
  'mlp.up_proj',
  'mlp.down_proj',
];

/**
 * A Llama of 13 layers with six 4 × 4 matrices each, and an embedding. Every value is ¼, but that at [1, 2] of
 * layer n's q_proj is n + 1, and of its up_proj 2n.
 */
export function writeLlama(folder: string): string {
  const matrices = Array.from({ length: 13 }, (_, n) => n).flatMap((n) =>
    modules.map((module) => {
      const peak = { 'self_attn.q_proj': n + 1, 'mlp.up_proj': 2 * n }[module] ?? 0.25;
      return [`model.layers.${n}.${module}.weight`, tensorOf([4, 4], (index) => (index === 6 ? peak : 0.25))];
    }),
  );
  const embedding = { 'model.embed_tokens.weight': tensorOf([8, 4], () => 0.25) };
  return writeSafetensors(join(folder, 'model.safetensors'), { ...embedding, ...Object.fromEntries(matrices) });
}

export const largeInAttention = 'layer.type == "attention" and tensor.absmax > 10';

export function queryProjection(layer: number): string {
  return `model.layers.${layer}.self_attn.q_proj.weight`;
}

/** The palette, the filter's chip and the Console, as a user finds them. */
export class QueryPage {
  readonly palette: Locator;
  readonly chip: Locator;
  readonly console: Locator;
  readonly prompt: Locator;
  /** The latest query of the Console, and the first cell of each of its rows. */
  readonly entry: Locator;
  readonly names: Locator;

  constructor(private readonly page: Page) {
    this.palette = page.getByRole('dialog', { name: 'Search' });
    this.chip = page.getByRole('region', { name: 'Filter' });
    this.console = page.getByRole('region', { name: 'Console' });
    this.prompt = this.console.getByRole('textbox');
    this.entry = this.console.getByRole('article').last();
    this.names = this.entry.locator('td:first-child');
  }

  /** Opens the palette and types, key by key. */
  async type(text: string): Promise<void> {
    await expect(this.page.getByRole('tree')).toBeVisible();
    await this.page.keyboard.press('Control+p');
    await expect(this.palette).toBeVisible();
    await this.page.keyboard.type(text);
  }

  async showConsole(): Promise<void> {
    await this.page.locator('.dock-tab', { hasText: 'Console' }).click();
  }

  async run(query: string): Promise<void> {
    await this.showConsole();
    await this.prompt.fill(query);
    await this.prompt.press('Enter');
  }
}

export const test = base.extend<{ queries: QueryPage }>({
  queries: async ({ page }, use) => use(new QueryPage(page)),
});

export { expect };
