import type { Bytes } from "../types.js";
import type { Pointer } from "../wasm/exports.js";
import type { Runtime } from "../wasm/runtime.js";
import type { ChunkCache } from "./chunk_cache.js";
import { RangeQueue } from "./ranges.js";
import type { RangeSource } from "./source.js";

/** A `ke_extent`. */
export interface Extent {
  /** Of the file that it lies in. */
  handle: Pointer;
  offset: number;
  size: number;
  entryEnd: number;
  checksum: bigint;
}

/** Small entries share an extent, so the latest ones stay in memory. */
const RECENT_LIMIT = 16 << 20;

interface Load {
  bytes: Promise<Bytes>;
  control: AbortController;
  users: number;
}

export function keyOf(extent: Extent): string {
  return `${extent.checksum?.toString(16)}-${extent.size}`;
}

/** Gets extents from memory, from the cache or from the source, and none twice at once. */
export class ExtentLoader {
  readonly #runtime: Runtime;
  readonly #source: RangeSource;
  readonly #cache?: ChunkCache;
  readonly #ranges: RangeQueue;
  readonly #loads = new Map<string, Load>();
  readonly #recent = new Map<string, Bytes>();
  #recentSize = 0;

  constructor(runtime: Runtime, source: RangeSource, cache?: ChunkCache) {
    this.#runtime = runtime;
    this.#source = source;
    this.#cache = cache;
    this.#ranges = new RangeQueue(source);
  }

  /** Damaged bytes are given too, for the reader to report, but are not kept. */
  async get(extent: Extent, signal?: AbortSignal): Promise<Bytes> {
    signal?.throwIfAborted();
    if (!this.#source.isRemote) {
      const stored = await this.#source.fetch(extent.offset, extent.offset + extent.size);
      return this.#source.unseal(extent.offset, stored);
    }
    const key = keyOf(extent);
    return this.#recent.get(key) ?? this.#join(key, extent, signal);
  }

  async #join(key: string, extent: Extent, signal?: AbortSignal): Promise<Bytes> {
    let load = this.#loads.get(key);
    if (!load || load.control.signal.aborted) {
      const control = new AbortController();
      load = { bytes: this.#load(key, extent, control.signal), control, users: 0 };
      this.#loads.set(key, load);
    }
    const shared = load;
    const leave = (): unknown => --shared.users === 0 && shared.control.abort();
    shared.users++;
    signal?.addEventListener("abort", leave);
    try {
      return await shared.bytes;
    } finally {
      signal?.removeEventListener("abort", leave);
      if (this.#loads.get(key) === shared) this.#loads.delete(key);
    }
  }

  /** The cache has what the server sent, so a seal is checked again, and nothing lies there clear. */
  async #load(key: string, extent: Extent, signal: AbortSignal): Promise<Bytes> {
    const cached = await this.#cache?.get(key);
    let bytes: Bytes | undefined;
    if (cached?.length === extent.size) {
      bytes = await this.#source.unseal(extent.offset, cached).catch(() => undefined);
    }
    if (!bytes || !this.#isSound(extent, bytes)) {
      const stored = await this.#ranges.fetch(extent.offset, extent.size, signal);
      bytes = await this.#source.unseal(extent.offset, stored);
      if (!this.#isSound(extent, bytes)) return bytes;
      this.#cache?.put(key, stored);
    }
    this.#remember(key, bytes);
    return bytes;
  }

  #isSound(extent: Extent, bytes: Bytes): boolean {
    const runtime = this.#runtime;
    const checksum = runtime.borrowing((c) => c.checksumOf(runtime.copy(bytes), bytes.length));
    return BigInt.asUintN(64, checksum) === extent.checksum;
  }

  #remember(key: string, bytes: Bytes): void {
    if (!this.#recent.has(key)) this.#recentSize += bytes.length;
    this.#recent.set(key, bytes);
    for (const [oldKey, old] of this.#recent) {
      if (this.#recentSize <= RECENT_LIMIT) break;
      this.#recent.delete(oldKey);
      this.#recentSize -= old.length;
    }
  }
}
