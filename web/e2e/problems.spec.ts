import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, layeredTensors, test, writeLayered } from './frame';
import { StandInHub } from './hub';
import { tensorOf, writeSafetensors } from './safetensors';

/** A 200 × 300 matrix of ones, but for one value. */
function onesBut(value: number, row: number, col: number) {
  return tensorOf([200, 300], (index) => (index === row * 300 + col ? value : 1));
}

function writeFaulty(folder: string): string {
  return writeSafetensors(join(folder, 'faulty.safetensors'), {
    ...layeredTensors(),
    'layers.0.bias': tensorOf([8], () => 0),
    'layers.1.wide': onesBut(1e6, 7, 9),
    'layers.2.wide': onesBut(Number.NaN, 150, 260),
  });
}

test('findings are named in words, and a click or Enter goes to the cell', async ({ workbench, frame, page }) => {
  await workbench.open(writeFaulty(workbench.folder));
  await frame.showProblems();
  const findings = frame.problems.getByRole('toolbar').getByRole('button');
  await expect(findings).toHaveText([
    /^errornon-finitelayers\.2\.wide\[150, 260\]/,
    /^warningf16-overflowlayers\.1\.wide\[7, 9\]/,
    /^infoall-zerolayers\.0\.bias/,
  ]);
  await expect(frame.status).toContainText('2 problems');
  await expect(frame.row('layer 2')).toContainText('1 with NaN/Inf');
  await expect(frame.row('layer 0')).not.toContainText('NaN');

  const scalar = page.getByRole('region', { name: 'Scalar' });
  await findings.first().click();
  await expect(scalar).toContainText('NaN');
  await frame.expectAt('layer 2', 'wide', '[150, 260]');
  await expect(frame.figure('nan_count')).toHaveText('1');
  await frame.press('ArrowDown', 'Enter');
  await expect(scalar).toContainText('0x49742400');
  await frame.expectAt('layer 1', 'wide', '[7, 9]');

  await frame.problems.getByRole('button', { name: '1 info' }).click();
  await expect(findings).toHaveText([/all-zero/]);
  await expect(frame.status).toContainText('2 problems');
});

test('many findings of one kind are summed up, and all are counted', async ({ workbench, frame }) => {
  const tensors = Array.from({ length: 30 }, (_, n) => [`w${n}`, tensorOf([2], () => Number.NaN)]);
  await workbench.open(writeSafetensors(join(workbench.folder, 'nan.safetensors'), Object.fromEntries(tensors)));
  await frame.showProblems();
  await expect(frame.status).toContainText('30 problems');
  await expect(frame.problems.getByRole('toolbar').getByRole('button')).toHaveCount(21);
  await expect(frame.problems).toContainText('And 10 more of this kind');
});

test('rules come from TMORPH_RULES or the field, and a bad file says where', async ({ workbench, frame }) => {
  const [usual, own] = [join(workbench.folder, 'usual.tql'), join(workbench.folder, 'own.tql')];
  writeFileSync(usual, 'error too-large: <b>over</b> ten\n  tensor.absmax > 10\n');
  writeFileSync(own, 'warning tall: it is tall\n  tensor.shap[0] == 8\n');
  workbench.env.TMORPH_RULES = usual;
  await workbench.open(writeLayered(workbench.folder));
  await frame.showProblems();
  const findings = frame.problems.getByRole('toolbar').getByRole('button');
  await expect(findings).toHaveText([/^errortoo-largelayers\.2\.up <b>over<\/b> ten/]);

  const field = frame.problems.getByRole('textbox', { name: 'Rules file' });
  await field.fill(own);
  await field.press('Enter');
  await expect(findings).toHaveText([/own\.tql:2:\d+ .*shape/]);

  writeFileSync(own, 'warning tall: it is tall\n  tensor.shape[0] == 8\n');
  await field.press('Enter');
  await expect(findings).toHaveText([/layers\.0\.down/, /layers\.1\.down/, /layers\.2\.down/]);
  await expect(frame.status).toContainText('3 problems');
});

test('a remote model is checked as far as it is fetched, and no further', async ({ workbench, frame }) => {
  const large = (value: number) => tensorOf([512, 1024], () => value);
  const tensors = { a: large(1), b: large(Number.NaN), c: large(Number.NaN) };
  const hub = new StandInHub(readFileSync(writeSafetensors(join(workbench.folder, 'upload'), tensors)));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  try {
    await workbench.open(StandInHub.repository);
    await frame.showProblems();
    await expect(frame.problems).toContainText('0 of 3 tensors are checked');
    await expect(frame.problems).toContainText('No problems so far');
    hub.sent = 0;

    await frame.row('b').click();
    await expect(frame.problems).toContainText('1 of 3 tensors are checked');
    await expect(frame.problems.getByRole('toolbar').getByRole('button')).toHaveText([/non-finiteb\[0, 0\]/]);
    expect(hub.sent).toBe(2 * 2 ** 20);
  } finally {
    hub.close();
  }
});
