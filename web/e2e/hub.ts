import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** As much of the Hub as one repository with one file of weights needs, on loopback. */
export class StandInHub {
  static readonly repository = 'acme/tiny';
  static readonly commit = '0123456789abcdef0123456789abcdef01234567';

  /** The bytes of the file that were sent. */
  sent = 0;
  /** The names of the small files that were asked for. */
  readonly asked: string[] = [];
  /** How the file is answered for. A stalled request is never answered. */
  mood: 'serving' | 'stalling' | 'refusing' = 'serving';
  private readonly server = createServer((request, response) => this.answer(request, response));

  constructor(
    private readonly file: Buffer,
    private readonly smallFiles: Record<string, string | Buffer> = {},
    /** The file goes on with zeros to this length, so that a header can stand for a model of any size. */
    private readonly length = file.length,
  ) {}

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
    const name = url.replace(`/${repository}/resolve/${commit}/`, '');
    if (url.startsWith(`/api/models/${repository}/revision/`)) {
      response.end(JSON.stringify({ sha: commit }));
    } else if (url.startsWith(`/api/models/${repository}/tree/`)) {
      response.end(JSON.stringify(this.listing()));
    } else if (name in this.smallFiles) {
      this.asked.push(name);
      response.end(this.smallFiles[name]);
    } else if (name !== 'model.safetensors' || this.mood === 'refusing') {
      response.writeHead(404).end();
    } else if (this.mood === 'serving') {
      this.sendFile(request.headers.range, response);
    }
  }

  private listing(): object[] {
    const lfs = { oid: createHash('sha256').update(this.file).digest('hex') };
    const small = Object.entries(this.smallFiles).map(([path, text]) => {
      const size = Buffer.byteLength(text);
      return { type: 'file', path, size, oid: createHash('sha1').update(`blob ${size}\0`).update(text).digest('hex') };
    });
    return [{ type: 'file', path: 'model.safetensors', size: this.length, lfs }, ...small];
  }

  private sendFile(range: string | undefined, response: ServerResponse): void {
    const [, first, last] = /^bytes=(\d+)-(\d+)?$/.exec(range ?? '') ?? [];
    const start = Number(first ?? 0);
    const end = Math.min(last ? Number(last) + 1 : this.length, this.length);
    const body = Buffer.concat([this.file.subarray(start, end)], Math.max(end - start, 0));
    if (first) {
      response.statusCode = 206;
      response.setHeader('Content-Range', `bytes ${start}-${start + body.length - 1}/${this.length}`);
    }
    this.sent += body.length;
    response.end(body);
  }
}
