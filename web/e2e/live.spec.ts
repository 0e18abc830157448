import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from './fixture';

const repository = join(import.meta.dirname, '..', '..');

/** A real PyTorch process. It prints its losses untraced, waits for the workbench's URL, and prints them traced. */
function startTraining() {
  const python = process.env.TMORPH_TEST_PYTHON ?? join(repository, '.tools', 'python', 'bin', 'python');
  const env = { PYTHONPATH: join(repository, 'sdk', 'python'), PYTHONDONTWRITEBYTECODE: '1', OMP_NUM_THREADS: '1' };
  const child = spawn(python, [join(import.meta.dirname, 'overflow.py')], { env });
  const said = { out: '', errors: '' };
  child.stdout.on('data', (text) => {
    said.out += text;
  });
  child.stderr.on('data', (text) => {
    said.errors += text;
  });
  const ended = once(child, 'close').then(([code]) => code);
  const loaded = Promise.race([once(child.stdout, 'data'), ended]).then(() => {
    expect(said.out, `${python} needs torch; run scripts/setup\n${said.errors}`).not.toBe('');
  });
  // A failure is reported where the test waits for it.
  loaded.catch(() => {});
  return { child, said, loaded, ended };
}

test('a breakpoint stops a planted overflow at its module, and training outlives the workbench', async ({
  page,
  workbench,
}) => {
  const training = startTraining();
  try {
    await workbench.open();
    const url = page.url();
    const condition = 'run.inf_count + run.nan_count > 0';
    const field = page.getByRole('textbox', { name: 'New breakpoint' });
    const breakpoints = page.getByRole('region', { name: 'Breakpoints' });
    const probes = page.getByRole('region', { name: 'Probes' });
    const why = probes.getByRole('status');

    await page.getByRole('button', { name: 'Watch a model run' }).click();
    await expect(probes).toContainText(`live="${workbench.origin}/?token=…"`);
    await field.fill('run.inf_cont > 0');
    await expect(breakpoints).toContainText('Try run.inf_count');
    await field.fill(condition);
    await field.press('Enter');
    await expect(breakpoints.getByRole('checkbox', { name: condition })).toBeChecked();

    // Every layer is given a mask of −Inf, in the two sound steps too.
    await training.loaded;
    training.child.stdin.end(url);
    await expect(why).toContainText(`Paused at layers.1.mlp.down_proj by ${condition}`);
    await expect(why).toContainText(/run\.inf_count [1-6]/);
    await expect(probes).toContainText('step 2');
    await expect(page).toHaveTitle(/^layer\.1\.mlp\.down_proj\.output/);
    // The probe's level keeps no values, so only the pause can have brought this one.
    await page.keyboard.press('Shift+N');
    await expect(page.getByRole('region', { name: 'Scalar' })).toContainText(/Exact valueInf.*channel 5/);

    await page.keyboard.press('F10');
    await expect(why).toHaveText('Paused at layers.1.mlp');
    await expect(page).toHaveTitle(/^layer\.1\.mlp\.output/);

    // All the rest of step 2 inherits the Inf, gradients included.
    await page.keyboard.press('F8');
    await expect(probes).toContainText('step 3');
    await expect(why).toContainText('layers.1.mlp.down_proj');
    await page.reload();
    await expect(breakpoints).toContainText('2 hits');

    await workbench.stop('SIGKILL');
    expect(await training.ended, training.said.errors).toBe(0);
    const [untraced, traced] = training.said.out.trim().split('\n');
    expect(traced).toBe(untraced);
    expect(training.said.errors.match(/going on without the workbench/g)).toHaveLength(1);
  } finally {
    training.child.kill();
  }
});
