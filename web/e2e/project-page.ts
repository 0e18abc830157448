import type { Locator, Page } from '@playwright/test';
import { expect } from './fixture';
import { test as base } from './frame';

/** The parts of the page that belong to the project. */
export class ProjectPage {
  readonly menu: Locator;
  readonly panel: Locator;
  readonly dialog: Locator;

  constructor(private readonly page: Page) {
    this.menu = page.getByRole('banner').getByRole('button', { name: /^Project / });
    this.panel = page.locator('.pane[aria-label="Project"]');
    this.dialog = page.locator('dialog.ask');
  }

  /** Fills in the dialog that is open, and submits it. */
  async submit(text: string): Promise<void> {
    await this.dialog.getByRole('textbox').fill(text);
    await this.page.keyboard.press('Control+Enter');
  }

  /** Opens a dialog by its key, and sees it through. */
  async answer(key: string, text: string): Promise<void> {
    await this.page.keyboard.press(key);
    await this.submit(text);
    await expect(this.dialog).toBeHidden();
  }
}

export const test = base.extend<{ project: ProjectPage }>({
  project: async ({ page }, use) => use(new ProjectPage(page)),
});
