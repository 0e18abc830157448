import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test as base, expect, type Page } from '@playwright/test';

/** A real tmorph with a scratch home, and the page that shows it. */
export class Workbench {
  /** A folder for the test's own files. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'tmorph-test-')));
  /** Added to tmorph's environment. */
  readonly env: NodeJS.ProcessEnv = {};
  /** Added to tmorph's arguments. */
  readonly args: string[] = [];
  origin = '';
  /** Those of every launch. */
  readonly origins = new Set<string>();
  private readonly servers: ChildProcess[] = [];

  constructor(private readonly page: Page) {}

  /** Starts tmorph and goes to the URL that it prints, with place added to the hash, as in { node: 'wte.weight' }. */
  async open(model?: string, place: Record<string, string> = {}): Promise<void> {
    const url = new URL(await this.start(model));
    this.origin = url.origin;
    this.origins.add(url.origin);
    url.hash = [url.hash, new URLSearchParams(place).toString()].filter(Boolean).join('&');
    await this.page.goto(url.href);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    for (const server of this.servers.splice(0)) {
      if (server.kill(signal)) {
        await once(server, 'exit');
      }
    }
  }

  /** Starts tmorph, and returns the URL that it prints. */
  start(model?: string): Promise<string> {
    const env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      TMORPH_CACHE: join(this.folder, '.cache'),
      TMORPH_CONFIG: join(this.folder, '.config'),
      HF_HOME: join(this.folder, '.hub'),
      HF_HUB_OFFLINE: '1',
      ...this.env,
    };
    const args = ['--listen', '127.0.0.1:0', '--no-browser', ...this.args, ...(model ? [model] : [])];
    const server = spawn(process.env.TMORPH_BINARY ?? 'tmorph', args, { env, cwd: this.folder });
    this.servers.push(server);
    let messages = '';
    server.stderr.on('data', (text) => {
      messages += text;
    });
    return new Promise((resolve, reject) => {
      createInterface(server.stdout).once('line', resolve);
      server.once('error', reject);
      server.once('close', () => reject(new Error(`tmorph ended before it printed its URL: ${messages}`)));
    });
  }
}

/** A test fails on any uncaught error, any breach of the page's policy and any request that leaves the server. */
export const test = base.extend<{ workbench: Workbench }>({
  workbench: async ({ page }, use) => {
    const workbench = new Workbench(page);
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) {
        faults.push(message.text());
      }
    });
    page.on('request', (request) => {
      if (!workbench.origins.has(new URL(request.url()).origin)) {
        faults.push(`a request left the server: ${request.url()}`);
      }
    });
    await use(workbench);
    await page.close();
    await workbench.stop();
    rmSync(workbench.folder, { recursive: true });
    expect(faults).toEqual([]);
  },
});

export { expect };
