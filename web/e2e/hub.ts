import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** As much of the Hub as one repository with one file needs, on loopback. */
export class StandInHub {
  static readonly repository = 'acme/tiny';
  static readonly commit = '0123456789abcdef0123456789abcdef01234567';

  /** The bytes of the file that were sent. */
  sent = 0;
  /** How the file is answered for. A stalled request is never answered. */
  mood: 'serving' | 'stalling' | 'refusing' = 'serving';
  private readonly server = createServer((request, response) => this.answer(request, response));

  constructor(private readonly file: Buffer) {}

  /** Returns the value for HF_ENDPOINT. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const { repository, commit } = StandInHub;
    const url = request.url ?? '';
    if (url.startsWith(`/api/models/${repository}/revision/`)) {
      response.end(JSON.stringify({ sha: commit }));
    } else if (url.startsWith(`/api/models/${repository}/tree/`)) {
      const lfs = { oid: createHash('sha256').update(this.file).digest('hex') };
      response.end(JSON.stringify([{ type: 'file', path: 'model.safetensors', size: this.file.length, lfs }]));
    } else if (url !== `/${repository}/resolve/${commit}/model.safetensors` || this.mood === 'refusing') {
      response.writeHead(404).end();
    } else if (this.mood === 'serving') {
      this.sendFile(request.headers.range, response);
    }
  }

  private sendFile(range: string | undefined, response: ServerResponse): void {
    const [, first, last] = /^bytes=(\d+)-(\d+)?$/.exec(range ?? '') ?? [];
    const start = Number(first ?? 0);
    const body = this.file.subarray(start, last ? Number(last) + 1 : undefined);
    if (first) {
      response.statusCode = 206;
      response.setHeader('Content-Range', `bytes ${start}-${start + body.length - 1}/${this.file.length}`);
    }
    this.sent += body.length;
    response.end(body);
  }
}
