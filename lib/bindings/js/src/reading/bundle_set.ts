import { AssetError } from "../errors.js";
import type { AssetId, AssetInfo, AssetKey, Bytes, LoadOptions } from "../types.js";
import { labelOf } from "../types.js";
import type { Runtime } from "../wasm/runtime.js";
import { BundleFile, type Entry, type Need } from "./bundle_file.js";
import { ChunkCache } from "./chunk_cache.js";
import { keyOf } from "./extents.js";
import { mountAll } from "./mounting.js";
import { type Sealing, Unsealer } from "./sealed.js";
import type { Location } from "./source.js";

interface Found {
  file: BundleFile;
  entry: Entry;
}

/** What a `Bundle` asks of its worker. */
export class BundleSet {
  readonly #runtime: Runtime;
  #locations: Location[] = [];
  #cache?: ChunkCache;
  #unsealer?: Unsealer;
  /** The one that wins comes first. */
  #files: BundleFile[] = [];
  /** What `reload` compares with. */
  #known?: AssetInfo[];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async open(
    options: LoadOptions,
    locations: Location[],
    cacheSize: number,
    sealing?: Sealing,
  ): Promise<void> {
    this.#unsealer = sealing && (await Unsealer.create(sealing));
    this.#locations = locations;
    this.#cache = await ChunkCache.open(cacheSize);
    this.#files = await this.#openFiles(options);
  }

  async flush(): Promise<void> {
    await this.#cache?.flush();
  }

  async describe(_: LoadOptions, key: AssetKey, locale?: string): Promise<AssetInfo | undefined> {
    return this.#explaining(async () => {
      const found = await this.#find(key, locale);
      return found?.file.describe(found.entry.index);
    });
  }

  async list(): Promise<AssetInfo[]> {
    return this.#explaining(() => assetsOf(this.#files));
  }

  async read(options: LoadOptions, key: AssetKey, locale?: string): Promise<Bytes> {
    return this.#explaining(async () => {
      const { file, entry } = await this.#require(key, locale);
      return file.read(entry, options);
    });
  }

  async prefetch(options: LoadOptions, keys: AssetKey[], locale?: string): Promise<void> {
    return this.#explaining(async () => {
      const wanted = new Map<string, Need>();
      for (const { file, entry } of await this.#withDependencies(keys, locale)) {
        for (const need of await file.locate(entry)) wanted.set(keyOf(need[1]), need);
      }
      const total = [...wanted.values()].reduce((sum, [, extent]) => sum + extent.size, 0);
      let loaded = 0;
      const loads = [...wanted.values()].map(async ([file, extent]) => {
        if (file.source.isRemote) await file.extents.get(extent, options.signal);
        loaded += extent.size;
        options.onProgress?.({ loaded, total });
      });
      await Promise.all(loads);
    });
  }

  /** Moves to the latest build, if there is one. Gives the assets that are new, changed or gone. */
  async reload(options: LoadOptions): Promise<AssetInfo[]> {
    const before = (this.#known ??= await this.list());
    if (!(await this.#replacedFile())) return [];
    const files = await this.#openFiles(options);
    const after = await assetsOf(files);
    this.#files = files;
    this.#known = after;

    const hashes = new Map(before.map((asset) => [asset.id, asset.hash]));
    const ids = new Set(after.map((asset) => asset.id));
    const changed = after.filter((asset) => hashes.get(asset.id) !== asset.hash);
    return [...changed, ...before.filter((asset) => !ids.has(asset.id))];
  }

  #openFiles(options: LoadOptions): Promise<BundleFile[]> {
    return mountAll(this.#locations, (location) =>
      BundleFile.open(this.#runtime, location, this.#cache, this.#unsealer, options),
    );
  }

  async #find(key: AssetKey, locale?: string): Promise<Found | undefined> {
    const id = this.#runtime.idOf(key);
    const files = this.#files;
    for (const tag of [...(await files[0].localeChain(locale)), undefined]) {
      for (const file of files) {
        const entry = await file.find(id, tag);
        if (entry) return { file, entry };
      }
    }
    return undefined;
  }

  async #require(key: AssetKey, locale?: string): Promise<Found> {
    const found = await this.#find(key, locale);
    if (found) return found;
    const names = this.#files.map((file) => file.source.name).join(", ");
    throw new AssetError("not-found", `${labelOf(key)}: there is no such asset in ${names}`);
  }

  async #withDependencies(keys: AssetKey[], locale?: string): Promise<Found[]> {
    const all = await Promise.all(keys.map((key) => this.#require(key, locale)));
    const seen = new Set(keys.map((key) => this.#runtime.idOf(key)));
    for (const { file, entry } of all) {
      for (const { id, load } of (await file.describe(entry.index)).dependencies) {
        if (load === "none" || seen.has(id)) continue;
        seen.add(id);
        const found = await this.#find(id, locale);
        if (found) all.push(found);
      }
    }
    return all;
  }

  async #replacedFile(): Promise<BundleFile | undefined> {
    const files = this.#files.flatMap((file) => file.layers);
    const replaced = await Promise.all(files.map((file) => file.source.isReplaced()));
    return files[replaced.indexOf(true)];
  }

  /** After a release, the old index leads to the wrong bytes, which would pass for damage. */
  async #explaining<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof AssetError) || !["corrupt", "io"].includes(error.code)) throw error;
      const file = await this.#replacedFile().catch(() => undefined);
      if (!file) throw error;
      const cause = "another build has replaced it since it was opened; open it again";
      throw new AssetError("mismatch", `${file.source.name}: ${cause}`);
    }
  }
}

async function assetsOf(files: BundleFile[]): Promise<AssetInfo[]> {
  const assets = new Map<AssetId, AssetInfo>();
  for (const file of files) {
    for (let index = 0; index < file.info.count; index++) {
      const asset = await file.describe(index);
      if (!assets.has(asset.id)) assets.set(asset.id, asset);
    }
  }
  return [...assets.values()];
}
