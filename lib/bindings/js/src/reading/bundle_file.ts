import { AssetError } from "../errors.js";
import type { AssetId, AssetInfo, Bytes, LoadOptions } from "../types.js";
import type { Exports, Pointer, Status } from "../wasm/exports.js";
import type { Runtime } from "../wasm/runtime.js";
import type { ChunkCache } from "./chunk_cache.js";
import { type Extent, ExtentLoader } from "./extents.js";
import type { Unsealer } from "./sealed.js";
import {
  type Location,
  type Piece,
  type RangeSource,
  Source,
  amongPieces,
  fetchFile,
} from "./source.js";

/** So much of the index is fetched at once, which saves round trips. */
const READ_AHEAD = 64 << 10;

export interface Entry {
  index: number;
  size: number;
}

interface BundleInfo {
  name: string;
  profile: string;
  isCatalog: boolean;
  isPatch: boolean;
  isDlc: boolean;
  count: number;
  needs: string[];
}

/** An extent, and the file that has it. */
export type Need = [BundleFile, Extent];

interface Chunk extends Piece {
  file: BundleFile;
}

/** A range of an entry that is read in one call. */
interface Part {
  start: number;
  end: number;
  needs: Need[];
}

let fileCount = 0;

function partsOf(needs: Need[]): Part[] {
  const parts: Part[] = [];
  for (const need of needs) {
    const last = parts.at(-1);
    const end = need[1].entryEnd;
    if (last?.end === end) last.needs.push(need);
    else parts.push({ start: last?.end ?? 0, end, needs: [need] });
  }
  return parts;
}

/**
 * One `ke_bundle`. Its reader cannot wait for the network, so a call that lacks bytes fails, and is
 * made again when they have come.
 */
export class BundleFile {
  info!: BundleInfo;
  /** What this patch lies over. */
  base?: BundleFile;
  readonly source: RangeSource;
  readonly extents: ExtentLoader;
  readonly #runtime: Runtime;
  readonly #number = ++fileCount;
  #handle: Pointer = 0;
  /** The header, the index's checksums, a patch's recipes, and all of a catalog. */
  readonly #pieces: Piece[];
  #pages = new Map<number, Extent>();
  readonly #loadedPages = new Map<number, Bytes>();
  readonly #windows = new Map<number, Promise<unknown>>();

  private constructor(runtime: Runtime, source: RangeSource, cache?: ChunkCache) {
    this.#runtime = runtime;
    this.source = source;
    this.extents = new ExtentLoader(runtime, source, cache);
    this.#pieces = [{ offset: 0, bytes: source.head }];
  }

  /** Every bundle is opened here. */
  static async open(
    runtime: Runtime,
    location: Location,
    cache: ChunkCache | undefined,
    unsealer: Unsealer | undefined,
    options: LoadOptions,
  ): Promise<BundleFile> {
    const stored = await Source.open(location, options);
    const source = unsealer ? await unsealer.open(stored, options) : stored;
    const file = new BundleFile(runtime, source, cache);
    await file.#open();

    const pages = await file.#call<Extent[]>((c) => c.locateIndex(file.#handle));
    file.#pages = new Map(pages.map((page) => [page.offset, page]));
    if (pages.length > 0) {
      // Every search begins there, so it can come while the bundle is described.
      file.#loadWindow(pages[0].offset).catch(() => undefined);
    } else {
      // A catalog has no extents, and is replaced at every save, so it is fetched whole.
      await file.#load(0, source.size);
    }
    file.info = await file.#call((c) => c.describeBundle(file.#handle));
    return file;
  }

  async mountOver(base: BundleFile): Promise<void> {
    this.base = base;
    await this.#open();
    this.info = await this.#call((c) => c.describeBundle(this.#handle));
  }

  /** This file, and those below it. */
  get layers(): BundleFile[] {
    return [this, ...(this.base?.layers ?? [])];
  }

  async checkPair(other: BundleFile): Promise<void> {
    await this.#call((c) => c.checkPair(this.#handle, other.#handle), { other });
  }

  localeChain(locale?: string): Promise<string[]> {
    return this.#call((c) => c.localeChain(this.#handle, this.#runtime.text(locale)));
  }

  find(id: AssetId, locale?: string): Promise<Entry | undefined> {
    return this.#call((c) => c.findEntry(this.#handle, id, this.#runtime.text(locale)));
  }

  describe(index: number): Promise<AssetInfo> {
    return this.#call((c) => c.describeEntry(this.#handle, index));
  }

  async locate(entry: Entry): Promise<Need[]> {
    if (this.info.isCatalog) return [];
    const extents = await this.#call<Extent[]>((c) => c.locateEntry(this.#handle, entry.index));
    const { layers } = this;
    return extents.map((extent) => [layers.find((file) => file.#handle === extent.handle)!, extent]);
  }

  async read(entry: Entry, options: LoadOptions): Promise<Bytes> {
    if (this.info.isCatalog) return this.#readCookedFile(entry, options);
    const needs = await this.locate(entry);
    const result = new Uint8Array(entry.size);
    const total = needs.reduce((sum, [, extent]) => sum + extent.size, 0);
    let loaded = 0;
    const load = async ([file, extent]: Need): Promise<Chunk> => {
      const { offset, size } = extent;
      const bytes = file.#atHand(offset, size) ?? (await file.extents.get(extent, options.signal));
      loaded += size;
      options.onProgress?.({ loaded, total });
      return { file, offset, bytes };
    };
    const parts = partsOf(needs).map(async ({ start, end, needs }) => {
      const chunks = await Promise.all(needs.map(load));
      await this.#call(() => this.#readPart(entry, start, result.subarray(start, end)), { chunks });
    });
    await Promise.all(parts);
    return result;
  }

  async #open(): Promise<void> {
    const runtime = this.#runtime;
    const { name, size } = this.source;
    const base = this.base ? this.base.#handle : 0;
    this.#handle = await this.#call((c) =>
      c.openBundle(runtime.text(name), this.#number, size, base),
    );
    runtime.releaseAfter(this, runtime.exports.closeBundle, this.#handle);
  }

  #readPart(entry: Entry, start: number, part: Bytes): Status {
    const runtime = this.#runtime;
    const room = runtime.room(part.length);
    const status = runtime.exports.readEntry(this.#handle, entry.index, start, room, part.length);
    part.set(runtime.bytesAt(room, part.length));
    return status;
  }

  async #readCookedFile(entry: Entry, options: LoadOptions): Promise<Bytes> {
    if (!this.source.url) throw new AssetError("unsupported", "a cooked folder needs its URL");
    const { hash, extension } = await this.describe(entry.index);
    const path = `files/${hash.slice(0, 2)}/${hash}.${encodeURIComponent(extension)}`;
    const url = new URL(path, this.source.url).href;
    const bytes = await fetchFile(url, options);
    const runtime = this.#runtime;
    if (runtime.call((c) => c.describeHash(runtime.copy(bytes), bytes.length)) === hash)
      return bytes;
    throw new AssetError("corrupt", `${url}: the file is damaged: it does not match its hash`);
  }

  /** The call may also read `chunks` that were fetched for it, and the index of an `other` file. */
  async #call<T>(
    call: (exports: Exports) => Status,
    { chunks = [], other }: { chunks?: Chunk[]; other?: BundleFile } = {},
  ): Promise<T> {
    const files = [...this.layers, ...(other?.layers ?? [])];
    for (;;) {
      let loadMissing: (() => Promise<void>) | undefined;
      this.#runtime.reader = (number, offset, size): Bytes | undefined => {
        const file = files.find((file) => file.#number === number)!;
        const fetched = chunks.filter((chunk) => chunk.file === file);
        const bytes = amongPieces(fetched, offset, size) ?? file.#atHand(offset, size);
        if (!bytes) loadMissing ??= (): Promise<void> => file.#load(offset, size);
        return bytes;
      };
      try {
        return this.#runtime.call(call);
      } catch (error) {
        if (!loadMissing) throw error;
        await loadMissing();
      }
    }
  }

  #atHand(offset: number, size: number): Bytes | undefined {
    const page = this.#loadedPages.get(offset);
    if (page?.length === size) return page;
    return amongPieces(this.#pieces, offset, size);
  }

  async #load(offset: number, size: number): Promise<void> {
    if (this.#pages.get(offset)?.size === size) {
      await this.#loadWindow(offset);
      return;
    }
    // Before the index's extents are known, this is their checksums, which end the file.
    const end = this.#pages.size > 0 ? offset + size : this.source.size;
    const stored = await this.source.fetch(offset, end);
    this.#pieces.push({ offset, bytes: await this.source.unseal(offset, stored) });
  }

  #loadWindow(offset: number): Promise<unknown> {
    const [first] = this.#pages.keys();
    const windowOf = (at: number): number => Math.floor((at - first) / READ_AHEAD);
    const window = windowOf(offset);
    let loading = this.#windows.get(window);
    if (!loading) {
      const pages = [...this.#pages.values()].filter((page) => windowOf(page.offset) === window);
      const loads = pages.map(async (page) => {
        this.#loadedPages.set(page.offset, await this.extents.get(page));
      });
      loading = Promise.all(loads).finally(() => this.#windows.delete(window));
      this.#windows.set(window, loading);
    }
    return loading;
  }
}
