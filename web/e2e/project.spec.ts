import { cpSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, FramePage, writeLayered } from './frame';
import { StandInHub } from './hub';
import { ProjectPage, test } from './project-page';
import { tensorOf, writeSafetensors } from './safetensors';
import { hashOf } from './url';

function readProject(path: string) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

test('a project comes back whole after a restart, from another folder', async ({ workbench, frame, project, page }) => {
  const study = join(workbench.folder, 'study');
  const filter = 'tensor.rms > 3';
  const closeUp = { node: 'layers.1.up', cell: '2,3', camera: '2.5,3.5,90', filter };
  await workbench.open(writeLayered(join(study, 'weights')), closeUp);
  await frame.expectAt('layer 1', 'up', '[2, 3]');
  await project.answer('b', 'Close up');
  await project.answer('n', '<b>odd</b>\nvalue');
  await frame.press('k');
  await frame.search('> save the filter');
  await project.submit('Wide ones');
  await expect(project.dialog).toBeHidden();
  await frame.search('layers.2.up');
  await frame.expectAt('layer 2', 'up');
  await page.getByRole('button', { name: 'Query', exact: true }).click();
  await expect(project.menu).toHaveText('Untitledunsaved');
  await project.answer('Control+s', join(study, 'notes'));
  await expect(project.menu).toHaveText('notes');
  expect(readProject(join(study, 'notes.tmproj')).models[0].sources[0].path).toBe('weights/model.safetensors');

  await workbench.stop();
  cpSync(study, join(workbench.folder, 'copy'), { recursive: true });
  await workbench.open(join('copy', 'notes.tmproj'));
  await frame.expectAt('layer 2', 'up');
  await expect.poll(() => hashOf(page)).toMatchObject({ filter, model: expect.stringContaining('copy') });
  await expect(page.getByRole('button', { name: 'Query', exact: true })).toHaveAttribute('aria-pressed', 'true');
  await expect(page.locator('.pane[aria-label="Queries"]')).toContainText('Wide ones');
  await expect(frame.inspector.locator('[data-pinned-figure="min"] td')).toHaveText([/^.12/, /^.8/]);

  await page.getByRole('tab', { name: 'Project' }).click();
  await project.panel.getByRole('button', { name: 'Close up' }).click();
  await frame.expectAt('layer 1', 'up', '[2, 3]');
  await expect.poll(() => hashOf(page).camera).toBe(closeUp.camera);
  await expect(frame.inspector.getByRole('region', { name: 'Notes' })).toContainText('<b>odd</b>');
  await expect(project.menu).toHaveText('notes');
});

test('unsaved work outlasts a reload, a second tab and a crash', async ({ workbench, frame, project, page }) => {
  await workbench.open('demo:base', { node: 'layer.1' });
  await frame.expectAt('layer 1');
  const viewRecorded = page.waitForResponse((response) => response.request().postData()?.includes('"view"') ?? false);
  await project.answer('n', 'from the first tab');
  await viewRecorded;
  await page.reload();
  await expect(frame.inspector).toContainText('from the first tab');

  const second = await page.context().newPage();
  await second.goto(page.url());
  await expect(new FramePage(second).inspector).toContainText('from the first tab');
  await new ProjectPage(second).answer('n', 'from the second tab');
  await second.close();
  await expect(frame.inspector).toContainText('from the second tab');

  await workbench.stop('SIGKILL');
  await workbench.open();
  await expect(project.menu).toContainText('unsaved');
  await page.getByRole('button', { name: 'Resume Untitled' }).click();
  await frame.expectAt('layer 1');
  await expect(frame.inspector.locator('.note-text')).toHaveText(['from the first tab', 'from the second tab']);
});

test('saving keeps what another program wrote, and asks before it replaces', async ({ workbench, frame, project }) => {
  const [path, other] = [join(workbench.folder, 'a.tmproj'), join(workbench.folder, 'b.tmproj')];
  await workbench.open('demo:base');
  await expect(frame.tree).toBeVisible();
  await project.answer('Control+s', path);
  await project.answer('n', 'ours');
  const theirs = readProject(path);
  theirs.queries = [{ id: 'q', title: 'theirs', text: 'tensor.rank == 2', colour: 'red' }];
  writeFileSync(path, JSON.stringify(theirs));
  await expect(frame.notices).toContainText('changed by another program');
  await frame.press('Control+s');
  await expect(project.menu).not.toContainText('unsaved');
  expect(readProject(path)).toMatchObject({ notes: [{ text: 'ours' }], queries: theirs.queries });

  writeFileSync(other, 'precious');
  await frame.press('Control+Shift+S');
  await project.submit(other);
  await expect(project.dialog.getByRole('alert')).toContainText('Replace it?');
  expect(readFileSync(other, 'utf8')).toBe('precious');
  await project.dialog.getByRole('button', { name: 'Replace' }).click();
  await expect(project.menu).toHaveText('b');
  expect(readProject(other).notes).toHaveLength(1);
});

test('a moved model is found nearby, and a wrong one is questioned', async ({ workbench, frame, project, page }) => {
  const at = (...steps: string[]) => join(workbench.folder, 'work', ...steps);
  await workbench.open(writeLayered(at('old')), { node: 'layers.2.down' });
  await frame.expectAt('layer 2', 'down');
  await project.answer('n', 'still here');
  await project.answer('Control+s', at('p.tmproj'));
  await workbench.stop();
  mkdirSync(at('archive'));
  renameSync(at('old'), at('archive', 'new'));
  const wrong = writeSafetensors(at('wrong.safetensors'), { w: tensorOf([2], () => 1) });

  await workbench.open(at('p.tmproj'));
  await expect(page.getByRole('alert')).toContainText(at('archive', 'new'));
  await expect(page.getByText('still here')).toBeVisible();
  await page.getByRole('button', { name: 'Relink…' }).click();
  await expect(project.dialog.getByRole('textbox')).toHaveValue(at('archive', 'new'));
  await project.submit(wrong);
  await expect(project.dialog.getByRole('alert')).toContainText('does not have the weights');
  await project.submit(at('archive', 'new'));
  await frame.expectAt('layer 2', 'down');
  await expect(frame.inspector).toContainText('still here');
  await expect(project.menu).toContainText('unsaved');
});

test('the file browser explains a newer project, and leaves it alone', async ({ workbench, page }) => {
  const path = join(workbench.folder, 'future.tmproj');
  const text = '{"format": "tmproj", "version": 2}';
  writeFileSync(path, text);
  await workbench.open();
  await page.getByRole('region', { name: 'Files' }).getByText('future.tmproj').click();
  await expect(page.getByRole('alert')).toContainText('newer tmorph');
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a project that was left at a remote tensor downloads none of it', async ({ workbench, frame, page }) => {
  const weights = writeSafetensors(join(workbench.folder, 'w.safetensors'), { big: tensorOf([1024, 1024], () => 1) });
  const hub = new StandInHub(readFileSync(weights));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  const spot = { model: 'm', address: '/big', name: 'big' };
  const content = {
    models: [{ id: 'm', label: 'tiny', sources: [{ hub: `${StandInHub.repository}@${StandInHub.commit}` }] }],
    view: spot,
    pins: [{ id: 'p', on: spot }],
  };
  writeFileSync(join(workbench.folder, 'hub.tmproj'), JSON.stringify({ format: 'tmproj', version: 1, ...content }));
  try {
    await workbench.open('hub.tmproj');
    await frame.expectAt('big');
    await expect(frame.inspector).toContainText('not indexed');
    await page.reload();
    await expect(frame.view.getByRole('button', { name: /^Fetch/ })).toBeVisible();
    expect(hub.sent).toBeLessThan(2 ** 20);
  } finally {
    hub.close();
  }
});

test('items are renamed, deleted and brought back from the keyboard', async ({ workbench, frame, project, page }) => {
  await workbench.open('demo:base');
  await expect(frame.tree).toBeFocused();
  await project.answer('b', 'First');
  await frame.press('Shift+B', 'ArrowDown');
  await project.answer('F2', 'Second');
  await expect(project.panel.getByRole('button', { name: 'Second' })).toBeFocused();
  await frame.press('Delete');
  await expect(project.menu).toHaveText('Untitled');
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(project.panel).toContainText('Second');
  await frame.press('F1');
  await expect(page.getByRole('dialog', { name: 'Keys' })).toContainText('Bookmark this view');
});

test('each workspace keeps its layout, and a preset brings one back', async ({ workbench, frame, project, page }) => {
  await workbench.open('demo:base');
  const consolePane = page.locator('.pane[aria-label="Console"]');
  await expect(frame.tree).toBeFocused();
  await frame.press('i', 'i');
  await expect(frame.inspector).toBeHidden();
  await frame.search('> save the layout');
  await project.submit('Wide');
  await expect(project.dialog).toBeHidden();

  await frame.press('w');
  await expect(frame.inspector).toBeVisible();
  await expect(consolePane).toBeInViewport();
  await page.getByRole('button', { name: 'Architecture', exact: true }).click();
  await expect(frame.inspector).toBeHidden();
  await frame.press('Shift+R');
  await expect(frame.inspector).toBeVisible();
  await page.getByRole('button', { name: 'Layouts' }).click();
  await page.getByRole('button', { name: 'Wide', exact: true }).click();
  await expect(frame.inspector).toBeHidden();

  await frame.press('c');
  await expect.poll(async () => (await consolePane.boundingBox())?.height).toBeGreaterThan(250);
});

test('a project that was left at a costly expression opens at its model', async ({ workbench, frame }) => {
  writeSafetensors(join(workbench.folder, 'w.safetensors'), { w: tensorOf([65536, 32], () => 1) });
  const content = {
    models: [{ id: 'm', label: 'w', sources: [{ path: 'w.safetensors' }] }],
    view: { model: 'm', address: '=model["w"] @ model["w"].T' },
  };
  writeFileSync(join(workbench.folder, 'p.tmproj'), JSON.stringify({ format: 'tmproj', version: 1, ...content }));
  await workbench.open('p.tmproj');
  await expect(frame.notices).toContainText('Run it in the Console');
  await frame.expectAt();
});

test('a saved query is edited, filters the views and runs', async ({ workbench, frame, project, page }) => {
  await workbench.open(writeLayered(workbench.folder), { filter: 'tensor.rms > 0' });
  await expect(frame.listed).toHaveCount(6);
  await frame.press('q');
  const queries = page.locator('.pane[aria-label="Queries"]');
  await queries.getByRole('button', { name: 'Save the present filter' }).click();
  await project.submit('Deepest');
  await queries.getByRole('button', { name: 'Edit the TQL' }).click();
  await project.submit('tensor.min == -12');
  await expect(project.dialog).toBeHidden();
  await queries.getByRole('button', { name: 'Use as the filter' }).click();
  await expect(frame.listed).toHaveCount(1);
  await queries.getByRole('button', { name: 'Run in the Console' }).click();
  await expect(page.locator('.pane[aria-label="Console"]')).toContainText('layers.2.up');
});

test('a half-written note outlasts a reload, until it is cancelled', async ({ workbench, frame, project, page }) => {
  await workbench.open('demo:base');
  const begin = async () => {
    await expect(frame.tree).toBeFocused();
    await frame.press('n');
    return project.dialog.getByRole('textbox');
  };
  await (await begin()).fill('half a thought');
  await page.reload();
  await expect(await begin()).toHaveValue('half a thought');
  await project.dialog.getByRole('button', { name: 'Cancel' }).click();
  await expect(await begin()).toHaveValue('');
});
