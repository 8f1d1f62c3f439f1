import { AssetError, asAssetError } from "../errors.js";
import type { Bytes, LoadOptions } from "../types.js";

/** A whole URL, or the file itself. */
export type Location = string | Blob | Bytes;

/** As much as a bundle's header can be. */
const HEAD_SIZE = 4096;

/** What of the header tells one build from another. */
const STAMP_SIZE = 96;

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { openAsBlob(path: URL): Promise<Blob> };
  getBuiltinModule(name: "node:url"): { pathToFileURL(path: string): URL };
}

/** Defined in Node. */
export const nodeProcess = (globalThis as { process?: Partial<NodeProcess> }).process;

async function openLocalFile(url: string): Promise<Blob> {
  const files = nodeProcess?.getBuiltinModule?.("node:fs");
  if (!files) throw new AssetError("unsupported", "a page cannot fetch files; serve it over HTTP");
  try {
    return await files.openAsBlob(new URL(url));
  } catch {
    throw new AssetError("not-found", "there is no such file, or it cannot be opened");
  }
}

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: Error) => {
    const cause = "the network is down, or the server is not there or does not allow this origin";
    throw new AssetError("io", `${cause} (${error.message})`);
  });
  if (response.ok) return response;
  void response.body?.cancel();
  const code = response.status === 404 ? "not-found" : "io";
  throw new AssetError(
    code,
    `the server answered ${response.status} ${response.statusText}`.trim(),
  );
}

function requestRange(
  url: string,
  start: number,
  end: number,
  init: RequestInit,
): Promise<Response> {
  return request(url, { ...init, headers: { Range: `bytes=${start}-${end - 1}` } });
}

/** Reads a body, or its first `limit` bytes or more. */
async function download(response: Response, options: LoadOptions, limit = Infinity): Promise<Blob> {
  const stated = Number(response.headers.get("Content-Length"));
  const reader = response.body?.getReader();
  const parts: Bytes[] = [];
  let loaded = 0;
  while (reader && loaded < limit) {
    const { value } = await reader.read().catch(brokeOff);
    if (!value) break;
    parts.push(value);
    loaded += value.length;
    options.onProgress?.({ loaded, total: Math.max(loaded, stated) });
  }
  void reader?.cancel();
  return new Blob(parts);
}

function brokeOff(error: Error): never {
  throw new AssetError("io", `the download broke off (${error.message})`);
}

async function bytesOf(body: Blob | Response): Promise<Bytes> {
  return new Uint8Array(await body.arrayBuffer().catch(brokeOff));
}

/** Another origin sees Content-Range only if the server exposes it. */
async function sizeOf(url: string, response: Response, signal?: AbortSignal): Promise<number> {
  const total = /\/(\d+)$/.exec(response.headers.get("Content-Range") ?? "");
  if (total) return Number(total[1]);
  const head = await request(url, { method: "HEAD", cache: "no-store", signal });
  const size = head.headers.get("Content-Length");
  if (size === null) throw new AssetError("io", "the server does not tell the file's size");
  return Number(size);
}

/** A whole file. */
export async function fetchFile(url: string, options: LoadOptions = {}): Promise<Bytes> {
  try {
    if (url.startsWith("file:")) return await bytesOf(await openLocalFile(url));
    return await bytesOf(await download(await request(url, { signal: options.signal }), options));
  } catch (error) {
    throw asAssetError(error, url);
  }
}

/** Bytes of a file, and where they lie in it. */
export interface Piece {
  offset: number;
  bytes: Bytes;
}

/** A range of the file, if one of the pieces has all of it. */
export function amongPieces(pieces: Piece[], offset: number, size: number): Bytes | undefined {
  const piece = pieces.find(
    (piece) => offset >= piece.offset && offset + size <= piece.offset + piece.bytes.length,
  );
  return piece?.bytes.subarray(offset - piece.offset, offset - piece.offset + size);
}

/** A bundle's bytes: a `Source`, or what lies within the seal of one. */
export type RangeSource = Pick<Source, keyof Source>;

/** The file of a bundle, by ranges. */
export class Source {
  size = 0;
  head: Bytes = new Uint8Array();
  readonly url?: string;
  readonly name: string;
  #whole?: Blob | Bytes;
  #arriving?: Promise<Blob>;

  private constructor(location: Location) {
    this.url = typeof location === "string" ? location : undefined;
    this.#whole = typeof location === "string" ? undefined : location;
    // A query may hold a token, which does not belong in a message.
    this.name = this.url?.replace(/[?#].*/, "") ?? "(bundle)";
  }

  static async open(location: Location, options: LoadOptions): Promise<Source> {
    const source = new Source(location);
    await source.#connect(options).catch((error) => source.#fail(error));
    return source;
  }

  /** Whether each range costs a request. */
  get isRemote(): boolean {
    return !this.#whole;
  }

  async fetch(start: number, end: number, signal?: AbortSignal): Promise<Bytes> {
    const bytes = await this.#fetch(start, end, signal).catch((error) => this.#fail(error));
    if (bytes.length === end - start) return bytes;
    this.#fail(new AssetError("io", `${bytes.length} bytes came instead of ${end - start}`));
  }

  /** The bundle's own bytes, from what `fetch` gave for them. Only a seal makes a difference. */
  unseal(_start: number, stored: Bytes): Promise<Bytes> {
    return Promise.resolve(stored);
  }

  /** Whether its URL now leads to another build. */
  async isReplaced(): Promise<boolean> {
    if (!this.url) return false;
    const file = this.url.startsWith("file:")
      ? await openLocalFile(this.url)
      : await download(
          await requestRange(this.url, 0, STAMP_SIZE, { cache: "no-store" }),
          {},
          STAMP_SIZE,
        );
    const stamp = await bytesOf(file.slice(0, STAMP_SIZE));
    return stamp.some((byte, index) => byte !== this.head[index]);
  }

  async #connect(options: LoadOptions): Promise<void> {
    if (this.url?.startsWith("file:")) {
      this.#whole = await openLocalFile(this.url);
    } else if (this.url) {
      // Where the server ignores ranges, the browser's own cache may have the whole file.
      const init: RequestInit = { cache: "no-cache", signal: options.signal };
      const response = await requestRange(this.url, 0, HEAD_SIZE, init);
      if (response.status === 206) {
        this.head = await bytesOf(response);
        this.size = await sizeOf(this.url, response, options.signal);
        return;
      }
      this.#whole = await download(response, options);
    }
    this.size = this.#whole instanceof Blob ? this.#whole.size : (this.#whole?.length ?? 0);
    this.head = await this.#fetch(0, Math.min(HEAD_SIZE, this.size));
  }

  async #fetch(start: number, end: number, signal?: AbortSignal): Promise<Bytes> {
    if (this.#whole instanceof Blob) return bytesOf(this.#whole.slice(start, end));
    if (this.#whole) return this.#whole.subarray(start, end);
    if (!this.#arriving) {
      const response = await requestRange(this.url ?? "", start, end, {
        cache: "no-store",
        signal,
      });
      if (response.status === 206) return bytesOf(response);
      // A CDN may ignore a range at any time. One copy of the whole then serves every read.
      if (this.#arriving) void response.body?.cancel();
      this.#arriving ??= download(response, {}).finally(() => (this.#arriving = undefined));
    }
    this.#whole = await this.#arriving;
    return this.#fetch(start, end);
  }

  #fail(error: unknown): never {
    throw asAssetError(error, this.name);
  }
}
