import { Atlas } from "./assets/atlas.js";
import { type Sound, decodeSound } from "./assets/audio.js";
import type { CollisionShape, Material, Mesh } from "./assets/mesh.js";
import { Animation, Model, Skeleton } from "./assets/model.js";
import { Strings } from "./assets/strings.js";
import type { Gpu, Irradiance, TextureData } from "./assets/texture.js";
import type { Tracks } from "./assets/tracks.js";
import { type GlTexture, gpuOf, uploadTexture } from "./assets/webgl.js";
import { AssetError, asAssetError } from "./errors.js";
import { type Channel, abortable } from "./threads/channel.js";
import type { Pool } from "./threads/pool.js";
import type { AssetId, AssetInfo, AssetKey, Bytes, LoadOptions } from "./types.js";
import { labelOf } from "./types.js";
import type { Runtime } from "./wasm/runtime.js";

/** What all the bundles of a page share. @internal */
export interface Engine {
  module: WebAssembly.Module;
  runtime: Runtime;
  pool: Pool;
  /** Fetches ke-assets-vorbis.wasm, the first time. */
  vorbisModule: () => Promise<WebAssembly.Module>;
  /** Likewise ke-assets-seal.wasm. */
  sealModule: () => Promise<WebAssembly.Module>;
}

const WATCH_INTERVAL_MS = 200;

/** An open bundle, with those that it needs. No call keeps its result: each loads anew. */
export class Bundle {
  /** Later loads take the variants for this locale. Without one, they take the default locale's. */
  locale?: string;
  readonly #channel: Channel;
  readonly #runtime: Runtime;
  readonly #pool: Pool;
  readonly #vorbisModule: Engine["vorbisModule"];
  readonly #listeners = new Set<(changes: AssetInfo[]) => void>();
  #isWatching = false;

  /** @internal */
  constructor(engine: Engine, channel: Channel, locale?: string) {
    this.#channel = channel;
    this.#runtime = engine.runtime;
    this.#pool = engine.pool;
    this.#vorbisModule = engine.vorbisModule;
    this.locale = locale;
  }

  idOf(key: AssetKey): AssetId {
    return this.#runtime.idOf(key);
  }

  /** Undefined where there is no such asset. */
  describe(key: AssetKey, options: LoadOptions = {}): Promise<AssetInfo | undefined> {
    return this.#channel.call("describe", options, key, this.locale);
  }

  /** Every asset. It fetches the whole index, which other calls do not. */
  list(options: LoadOptions = {}): Promise<AssetInfo[]> {
    return this.#channel.call("list", options);
  }

  /** An asset's cooked bytes. */
  read(key: AssetKey, options: LoadOptions = {}): Promise<Bytes> {
    return this.#channel.call("read", options, key, this.locale);
  }

  /** Fetches assets and all that they load into the cache, with one progress for a loading bar. */
  prefetch(keys: AssetKey[], options: LoadOptions = {}): Promise<void> {
    return this.#channel.call("prefetch", options, keys, this.locale);
  }

  text(key: AssetKey, options: LoadOptions = {}): Promise<string> {
    return this.#load(key, options, (bytes) => new TextDecoder().decode(bytes));
  }

  /** Data, a prefab or a scene, whether it was cooked as JSON or as a tree. */
  data<T = unknown>(key: AssetKey, options: LoadOptions = {}): Promise<T> {
    return this.#load(key, options, async (bytes) => {
      const data = await this.#channel.call("tree", options, bytes);
      return ("text" in data ? parseJson(data.text) : data.value) as T;
    });
  }

  /** A texture in the best format that the context has. */
  async texture(
    key: AssetKey,
    gl: WebGL2RenderingContext,
    options: LoadOptions = {},
  ): Promise<GlTexture> {
    const gpu = gpuOf(gl);
    return this.#load(key, options, async (bytes) =>
      uploadTexture(gl, await this.#pool.call("texture", options, bytes, gpu)),
    );
  }

  /** The same before it is uploaded, for WebGPU or for an engine. */
  textureData(key: AssetKey, gpu: Gpu, options: LoadOptions = {}): Promise<TextureData> {
    return this.#load(key, options, (bytes) => this.#pool.call("texture", options, bytes, gpu));
  }

  irradiance(key: AssetKey, options: LoadOptions = {}): Promise<Irradiance> {
    return this.#load(key, options, (bytes) => this.#channel.call("irradiance", options, bytes));
  }

  atlas(key: AssetKey, options: LoadOptions = {}): Promise<Atlas> {
    return this.#load(key, options, (bytes) => new Atlas(this.#runtime, bytes));
  }

  strings(key: AssetKey, options: LoadOptions = {}): Promise<Strings> {
    return this.#load(key, options, (bytes) => new Strings(this.#runtime, bytes));
  }

  audio(key: AssetKey, context: BaseAudioContext, options: LoadOptions = {}): Promise<Sound> {
    const toWav = async (vorbis: Bytes): Promise<Bytes> => {
      const module = await abortable(this.#vorbisModule(), options.signal);
      return this.#pool.call("vorbis", options, module, vorbis);
    };
    return this.#load(key, options, async (product) => {
      const { bytes, ...info } = await this.#channel.call("audio", options, product);
      return decodeSound(context, info, bytes, toWav);
    });
  }

  model(key: AssetKey, options: LoadOptions = {}): Promise<Model> {
    return this.#load(key, options, (bytes) => new Model(this.#runtime, bytes));
  }

  mesh(key: AssetKey, options: LoadOptions & { floats?: boolean } = {}): Promise<Mesh> {
    const floats = options.floats ?? false;
    return this.#load(key, options, (bytes) => this.#pool.call("mesh", options, bytes, floats));
  }

  material(key: AssetKey, options: LoadOptions = {}): Promise<Material> {
    return this.#load(key, options, (bytes) => this.#channel.call("material", options, bytes));
  }

  collision(key: AssetKey, options: LoadOptions = {}): Promise<CollisionShape[]> {
    return this.#load(key, options, (bytes) => this.#channel.call("collision", options, bytes));
  }

  skeleton(key: AssetKey, options: LoadOptions = {}): Promise<Skeleton> {
    return this.#load(key, options, (bytes) => new Skeleton(this.#runtime, bytes));
  }

  /** For `Model.sample`. */
  animation(key: AssetKey, options: LoadOptions = {}): Promise<Animation> {
    return this.#load(key, options, (bytes) => new Animation(this.#runtime, bytes, this.idOf(key)));
  }

  /** An animation as keys for the nodes of a model, for an engine that plays clips itself. */
  async tracks(key: AssetKey, model: AssetKey, options: LoadOptions = {}): Promise<Tracks> {
    const rig = await this.read(model, { signal: options.signal });
    const id = this.idOf(key);
    return this.#load(key, options, (bytes) => this.#pool.call("tracks", options, bytes, id, rig));
  }

  /**
   * For development: follows the bundle or cooked folder at its URL, and calls `listener` with the
   * assets that are new, changed or gone. Loads then give the new ones. Gives what ends that.
   */
  watch(listener: (changes: AssetInfo[]) => void): () => void {
    this.#listeners.add(listener);
    if (!this.#isWatching) void this.#poll();
    return () => this.#listeners.delete(listener);
  }

  /** Finishes writing the cache, and ends the bundle's worker. What was loaded stays valid. */
  async close(): Promise<void> {
    this.#listeners.clear();
    await this.#channel.call("flush", {}).catch(() => undefined);
    this.#channel.close();
  }

  async #poll(): Promise<void> {
    this.#isWatching = true;
    while (this.#listeners.size > 0) {
      // The server may be restarting, or a cook may be under way. The next round tells.
      const changes = await this.#channel.call("reload", {}).catch(() => []);
      for (const listener of changes.length > 0 ? this.#listeners : []) {
        queueMicrotask(() => listener(changes));
      }
      await new Promise((resolve) => setTimeout(resolve, WATCH_INTERVAL_MS));
    }
    this.#isWatching = false;
  }

  async #load<T>(
    key: AssetKey,
    options: LoadOptions,
    decode: (bytes: Bytes) => T | Promise<T>,
  ): Promise<T> {
    const bytes = await this.read(key, options);
    try {
      return await decode(bytes);
    } catch (error) {
      options.signal?.throwIfAborted();
      throw asAssetError(error, labelOf(key));
    }
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new AssetError("format", "it is neither JSON nor a data tree");
  }
}
