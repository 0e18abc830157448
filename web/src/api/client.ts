import { signal } from '@preact/signals';
import { Outage } from './outage';
import type {
  Cell,
  Detail,
  Distribution,
  Figure,
  Figures,
  Folder,
  Matches,
  Model,
  Node,
  Problem,
  Scalar,
  Start,
  Status,
  Table,
  Texts,
} from './types';

/** A request that failed. Status is the HTTP status, or 0 when the engine did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    super(problem.cause);
  }
}

/** Words any failure for the user. */
export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) {
    return error.problem;
  }
  return { subject: '', cause: String(error), cure: 'Reload the page.' };
}

/** How many requests are out, polls aside. */
export const requestsOut = signal(0);

/** Waits until no request has been out for a moment, but for no more than so many milliseconds. */
export async function untilQuiet(longest: number): Promise<void> {
  const deadline = performance.now() + longest;
  let quietLooks = 0;
  // An answer often leads to the next request, so one look is not enough.
  while (quietLooks < 2 && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 8));
    quietLooks = requestsOut.peek() === 0 ? quietLooks + 1 : 0;
  }
}

export interface TableQuery {
  /** A metric's id, or empty for the order of the tree. */
  sort: string;
  descending: boolean;
  offset: number;
  limit: number;
}

/** A box of values whose first is at the cell. */
interface Box extends Cell {
  rows: number;
  cols: number;
}

interface PatchQuery {
  matrix: number;
  rowLevel: number;
  colLevel: number;
  y: number;
  x: number;
  /** The patch is not on screen yet, so it waits for all that is. */
  ahead?: true;
}

interface ShareQuery extends PatchQuery {
  low: number;
  high: number;
  magnitudes: boolean;
}

interface Call {
  query?: object;
  method?: 'POST';
  body?: object;
  signal: AbortSignal | undefined;
  isOrder?: true;
}

const unreachable: Problem = {
  subject: '',
  cause: 'The engine does not answer.',
  cure: 'Check that tmorph is still running, and any SSH tunnel to it.',
};

async function refusal(response: Response): Promise<ApiError> {
  const body: Partial<Problem> | null = await response.json().catch(() => null);
  // A proxy in between may answer with a page of its own.
  const problem = { subject: `HTTP ${response.status}`, cause: unreachable.cause, cure: unreachable.cure };
  return new ApiError(response.status, body?.cause ? { ...problem, ...body } : problem);
}

function launchToken(): string {
  return new URLSearchParams(location.search).get('token') ?? '';
}

/** A route as a link, for what the browser fetches by itself. */
export function routeUrl(route: string, query: object): string {
  return `internal/${route}?${new URLSearchParams(Object.entries({ ...query, token: launchToken() }))}`;
}

async function send<T>(route: string, call: Call, read: (response: Response) => Promise<T>): Promise<T> {
  const query = new URLSearchParams(Object.entries(call.query ?? {})).toString();
  try {
    const response = await fetch(`internal/${route}${query && `?${query}`}`, {
      method: call.method ?? 'GET',
      headers: { Authorization: `Bearer ${launchToken()}`, ...(call.body && { 'Content-Type': 'application/json' }) },
      body: call.body ? JSON.stringify(call.body) : null,
      signal: call.signal ?? null,
    });
    if (!response.ok) {
      throw await refusal(response);
    }
    return await read(response);
  } catch (error) {
    throw error instanceof ApiError || call.signal?.aborted ? error : new ApiError(0, unreachable);
  }
}

function isUnanswered(error: unknown): boolean {
  return error instanceof ApiError && error.status === 0;
}

const outage = new Outage(() =>
  poll('status').then(
    () => true,
    (error) => !isUnanswered(error),
  ),
);

/** A question that gets no answer is asked again, once the engine is back. An order is not: it may have arrived. */
async function sendPatiently<T>(route: string, call: Call, read: (response: Response) => Promise<T>): Promise<T> {
  // What can be abandoned at any moment is safe to repeat.
  const isQuestion = call.method !== 'POST' || (call.signal !== undefined && !call.isOrder);
  for (let attempt = 1; ; attempt++) {
    try {
      return await send(route, call, read);
    } catch (error) {
      if (!isQuestion || !isUnanswered(error)) {
        throw error;
      }
      // A tunnel may be back before anyone sees it gone, so the first failure needs no outage to explain it.
      const wasGone = await outage.outlast(call.signal);
      if (!wasGone && attempt > 1) {
        throw error;
      }
    }
  }
}

async function counted<T>(route: string, call: Call, read: (response: Response) => Promise<T>): Promise<T> {
  // peek keeps an effect that makes a request from subscribing to the count.
  requestsOut.value = requestsOut.peek() + 1;
  try {
    return await sendPatiently(route, call, read);
  } finally {
    requestsOut.value = requestsOut.peek() - 1;
  }
}

export function get<T>(route: string, query: object, signal?: AbortSignal): Promise<T> {
  return counted(route, { query, signal }, (response) => response.json());
}

/** A get that is repeated by the clock, and so is not counted among the requests that are out. */
export function poll<T>(route: string, signal?: AbortSignal): Promise<T> {
  return send(route, { signal }, (response) => response.json());
}

export function post(route: string, query: object, signal?: AbortSignal): Promise<void> {
  return counted(route, { query, method: 'POST', signal }, async () => {});
}

/** Posts JSON, and reads the JSON that comes back. */
export function exchange<T>(route: string, body: object, signal?: AbortSignal): Promise<T> {
  return counted(route, { method: 'POST', body, signal }, (response) => response.json());
}

/** An exchange that can be aborted, but must never be sent twice. */
export function order<T>(route: string, body: object, signal: AbortSignal): Promise<T> {
  return counted(route, { method: 'POST', body, signal, isOrder: true }, (response) => response.json());
}

/** Posts JSON, and takes the file that comes back. */
export function exchangeForFile(route: string, query: object, body: object, signal?: AbortSignal): Promise<Blob> {
  return counted(route, { query, method: 'POST', body, signal }, (response) => response.blob());
}

export function modelRoute(id: string): string {
  return `models/${encodeURIComponent(id)}`;
}

/** The routes of one open model. A node is given by its address, path or stored name. A filter narrows the lists. */
export class ModelApi {
  private readonly base: string;
  private readonly narrowing: { filter?: string };

  constructor(id: string, filter?: string) {
    this.base = modelRoute(id);
    this.narrowing = filter ? { filter } : {};
  }

  close(signal?: AbortSignal): Promise<void> {
    return post(`${this.base}/close`, {}, signal);
  }

  children(node: string, signal?: AbortSignal): Promise<Node[]> {
    return get(`${this.base}/children`, { node, ...this.narrowing }, signal);
  }

  detail(node: string, signal?: AbortSignal): Promise<Detail> {
    return get(`${this.base}/detail`, { node }, signal);
  }

  search(q: string, signal?: AbortSignal): Promise<Matches> {
    return get(`${this.base}/search`, { q, ...this.narrowing }, signal);
  }

  table(node: string, query: TableQuery, signal?: AbortSignal): Promise<Table> {
    return get(`${this.base}/table`, { node, ...query, ...this.narrowing }, signal);
  }

  figures(node: string, signal?: AbortSignal): Promise<Figures> {
    return get(`${this.base}/figures`, { node }, signal);
  }

  /** Measures a tensor that is on the engine's machine, if need be. */
  pluginFigures(node: string, signal?: AbortSignal): Promise<Figure[]> {
    return get(`${this.base}/plugin-figures`, { node }, signal);
  }

  distribution(node: string, signal?: AbortSignal): Promise<Distribution> {
    return get(`${this.base}/distribution`, { node }, signal);
  }

  scalar(node: string, cell: Cell, signal?: AbortSignal): Promise<Scalar> {
    return get(`${this.base}/scalar`, { node, ...cell }, signal);
  }

  /** A box holds at most 16,384 values. */
  texts(node: string, box: Box, signal?: AbortSignal): Promise<Texts> {
    return get(`${this.base}/texts`, { node, ...box }, signal);
  }

  /** The bytes are laid out as PatchSide describes. */
  patch(node: string, query: PatchQuery, signal?: AbortSignal): Promise<ArrayBuffer> {
    return counted(`${this.base}/patch`, { query: { node, ...query }, signal }, (response) => response.arrayBuffer());
  }

  /** A patch whose means are the shares of each block's finite values, or of their magnitudes, from low to high. */
  shares(node: string, query: ShareQuery, signal?: AbortSignal): Promise<ArrayBuffer> {
    return counted(`${this.base}/shares`, { query: { node, ...query }, signal }, (response) => response.arrayBuffer());
  }

  /** Downloads and indexes everything under a node. */
  fetch(node: string, signal?: AbortSignal): Promise<void> {
    return post(`${this.base}/fetch`, { node }, signal);
  }
}

/** The engine's routes. Each rejects with an ApiError, or with the signal's reason once it is aborted. */
export const api = {
  start: (signal?: AbortSignal): Promise<Start> => get('start', {}, signal),
  folder: (path: string, signal?: AbortSignal): Promise<Folder> => get('folder', { path }, signal),
  status: (signal?: AbortSignal): Promise<Status> => poll('status', signal),
  open: (ref: string, signal?: AbortSignal): Promise<Model> => exchange('open', { ref }, signal),
  model: (id: string, filter?: string): ModelApi => new ModelApi(id, filter),
};
