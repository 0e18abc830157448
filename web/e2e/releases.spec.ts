// The projects that each release saved, which are never edited: a failure here is mended in the program.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProjectContent } from '../src/api/types';
import { expect } from './frame';
import { StandInHub } from './hub';
import { test } from './project-page';
import { hashOf } from './url';

const releases = join(import.meta.dirname, '../../testdata/releases');

for (const release of readdirSync(releases).filter((name) => /^\d/.test(name))) {
  test(`the project of ${release} comes back, with each bookmark's view`, async ({
    workbench,
    frame,
    project,
    page,
  }) => {
    cpSync(join(releases, release), workbench.folder, { recursive: true });
    const read = (): ProjectContent => JSON.parse(readFileSync(join(workbench.folder, 'study.tmproj'), 'utf8'));
    const saved = read();
    // It has no such file as the project's bucket had.
    const bucket = new StandInHub(Buffer.alloc(0));
    const endpoint = await bucket.listen();
    Object.assign(workbench.env, {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_STS: endpoint,
      AWS_ACCESS_KEY_ID: 'example',
      AWS_SECRET_ACCESS_KEY: 'example',
      AWS_EC2_METADATA_DISABLED: 'true',
    });
    try {
      await workbench.open('study.tmproj');
      await frame.expectAt('layer 1');
      await expect(frame.notices.first()).toContainText('cannot be opened');
      await expect(page.locator('.pane[aria-label="Console"]')).toBeVisible();
      await expect(frame.inspector).toBeHidden();

      await project.answer('b', 'Another');
      await frame.press('Control+s');
      await expect(project.menu).not.toContainText('unsaved');
      const bookmarks = [...(saved.bookmarks ?? []), expect.anything()];
      expect(read()).toEqual({ ...saved, bookmarks });

      for (const { title, view } of saved.bookmarks ?? []) {
        // A run or a morph brings its own workspace, where the panel may lie behind another.
        if (await project.panel.isHidden()) {
          await frame.press('Shift+B');
        }
        await project.panel.getByRole('button', { name: title }).dispatchEvent('click');
        await expect(page.locator('.stage')).toHaveAttribute('data-view', view.settings?.view ?? '');
        const place = hashOf(page);
        expect(place, title).toMatchObject(view.settings ?? {});
        expect(place.node ?? '/', title).toBe(view.address);
      }

      await page.getByRole('button', { name: 'Layouts' }).click();
      await page.getByRole('button', { name: 'Only the view', exact: true }).click();
      await expect.poll(async () => (await frame.view.boundingBox())?.width).toBe(page.viewportSize()?.width);
    } finally {
      bucket.close();
    }
  });
}
