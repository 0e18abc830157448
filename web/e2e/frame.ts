import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { test as base, expect } from './fixture';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';

/** The parts of the frame, as a user finds them. */
export class FramePage {
  readonly tree: Locator;
  readonly view: Locator;
  readonly inspector: Locator;
  readonly problems: Locator;
  readonly status: Locator;
  readonly notices: Locator;
  readonly breadcrumb: Locator;
  readonly models: Locator;
  readonly heatmap: Locator;
  /** The names in the overview's table. */
  readonly listed: Locator;

  constructor(private readonly page: Page) {
    const region = (name: string) => page.locator(`.pane[aria-label="${name}"]`);
    this.tree = page.getByRole('tree');
    this.view = region('View');
    this.inspector = region('Inspector');
    this.problems = region('Problems');
    this.status = page.getByRole('contentinfo');
    this.notices = page.locator('.notices').getByRole('alert');
    this.breadcrumb = page.getByRole('navigation', { name: 'Breadcrumb' });
    this.models = page.getByRole('button', { name: /^Models / });
    this.heatmap = page.getByRole('application', { name: 'Heatmap' });
    this.listed = page.getByRole('rowheader').getByRole('button');
  }

  row(label: string): Locator {
    return this.tree.getByRole('treeitem', { name: label, exact: true });
  }

  figure(id: string): Locator {
    return this.inspector.locator(`[data-figure="${id}"] dd`);
  }

  /** Waits until the breadcrumb holds exactly these steps under the model. */
  async expectAt(...steps: string[]): Promise<void> {
    await expect(this.breadcrumb.locator('> span:not(:first-child)')).toHaveText(steps);
    await expect(this.breadcrumb).toBeVisible();
  }

  /** The title of the view on the stage, whether the switch is buttons or has folded into a list. */
  viewTitle(): Promise<string | null> {
    return this.view
      .locator(':is(fieldset, select)[aria-label=View] :is([aria-pressed=true], option:checked)')
      .textContent();
  }

  async showProblems(): Promise<void> {
    await this.status.getByRole('button', { name: /problem/ }).click();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Takes the first match, with no wait for it to show. */
  async search(text: string): Promise<void> {
    await this.press('Control+p');
    await this.page.locator('input[role=combobox]').fill(text);
    await this.press('Enter');
    await expect(this.page.locator('input[role=combobox]')).toBeHidden();
  }
}

/** Three layers of two matrices. Those of layer n hold (n + 1) × (index − 16) ÷ 4, and the down ones half of that. */
export function layeredTensors(): Record<string, TestTensor> {
  const layer = (n: number) => [
    [`layers.${n}.up`, tensorOf([4, 8], (index) => ((n + 1) * (index - 16)) / 4)],
    [`layers.${n}.down`, tensorOf([8, 4], (index) => ((n + 1) * (index - 16)) / 8)],
  ];
  return Object.fromEntries([0, 1, 2].flatMap(layer));
}

export function writeLayered(folder: string, file = 'model.safetensors'): string {
  return writeSafetensors(join(folder, file), layeredTensors(), { trained: 'never' });
}

export const test = base.extend<{ frame: FramePage }>({
  frame: async ({ page }, use) => use(new FramePage(page)),
});

export { expect };
