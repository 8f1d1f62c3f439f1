import { Bundle, type Engine } from "./bundle.js";
import { AssetError, asAssetError } from "./errors.js";
import type { Sealing } from "./reading/sealed.js";
import { type Location, fetchFile, nodeProcess } from "./reading/source.js";
import { Channel, abortable } from "./threads/channel.js";
import { Pool } from "./threads/pool.js";
import type { Bytes, LoadOptions } from "./types.js";
import { Runtime } from "./wasm/runtime.js";

/** A bundle's URL or bytes, or a cooked folder's URL with a slash at its end. In Node, also a path. */
export type BundleSource = string | URL | Blob | ArrayBuffer | ArrayBufferView;

/** Each is the text of its file from `ke-assets keygen`, or the 32 bytes that its digits spell. */
export interface Keys {
  /** Whatever it did not sign is refused. */
  publicKey?: string | Uint8Array;
  secret?: string | Uint8Array;
}

export interface OpenOptions extends LoadOptions {
  locale?: string;
  /** For bundles that are signed or encrypted. */
  keys?: Keys;
  /** The most bytes of fetched chunks that the browser keeps for this origin. 0 keeps none. */
  cacheSize?: number;
  /** Where ke-assets.wasm is, if not beside this module. Only the first call uses it. */
  wasmUrl?: string | URL;
  /** Where ke-assets-vorbis.wasm is, if not beside ke-assets.wasm. Only the first call uses it. */
  vorbisWasmUrl?: string | URL;
  /** Likewise for ke-assets-seal.wasm. */
  sealWasmUrl?: string | URL;
}

const CACHE_SIZE = 512 << 20;

let engine: Promise<Engine> | undefined;

function urlOf(source: string | URL): string {
  const urls = nodeProcess?.getBuiltinModule?.("node:url");
  const isPath = typeof source === "string" && !/^[a-z][a-z+.-]+:/i.test(source);
  if (urls && isPath) return urls.pathToFileURL(source).href;
  return new URL(source, globalThis.document?.baseURI ?? globalThis.location?.href).href;
}

async function compile(url: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await fetchFile(url)).catch((error: Error) => {
    const cause = "it is another file, or this browser has no WebAssembly with SIMD";
    throw new AssetError("unsupported", `${url}: ${cause} (${error.message})`);
  });
}

/** A module that is fetched on first use, and again after a failure. */
function compileLater(url: string): () => Promise<WebAssembly.Module> {
  let module: Promise<WebAssembly.Module> | undefined;
  return (): Promise<WebAssembly.Module> =>
    (module ??= compile(url).catch((error: unknown) => {
      module = undefined;
      throw error;
    }));
}

async function startEngine({ wasmUrl, vorbisWasmUrl, sealWasmUrl }: OpenOptions): Promise<Engine> {
  const beside = (name: string): URL | undefined =>
    wasmUrl ? new URL(name, urlOf(wasmUrl)) : undefined;
  // Bundlers find each file by the very spelling of its last choice.
  const main = wasmUrl ?? new URL("ke-assets.wasm", import.meta.url);
  const vorbis =
    vorbisWasmUrl ??
    beside("ke-assets-vorbis.wasm") ??
    new URL("ke-assets-vorbis.wasm", import.meta.url);
  const seal =
    sealWasmUrl ?? beside("ke-assets-seal.wasm") ?? new URL("ke-assets-seal.wasm", import.meta.url);
  const module = await compile(urlOf(main));
  return {
    module,
    runtime: await Runtime.create(module),
    pool: new Pool(module),
    vorbisModule: compileLater(urlOf(vorbis)),
    sealModule: compileLater(urlOf(seal)),
  };
}

/** A key that is misspelt or undefined, as from an unset variable, must not pass for none. */
async function sealingOf(engine: Engine, keys: Keys): Promise<Sealing> {
  const bytes: { publicKey?: Bytes; secret?: Bytes } = {};
  for (const [name, key] of Object.entries(keys) as [string, unknown][]) {
    if (name !== "publicKey" && name !== "secret") {
      throw new AssetError("argument", "keys takes only publicKey and secret");
    }
    if (typeof key === "string") bytes[name] = new TextEncoder().encode(key);
    else if (key instanceof Uint8Array) bytes[name] = new Uint8Array(key);
    else throw new AssetError("argument", `keys.${name} must be text or bytes`);
  }
  return { ...bytes, module: await engine.sealModule() };
}

function locationOf(source: BundleSource): Location {
  if (typeof source === "string" || source instanceof URL) {
    const url = new URL(urlOf(source));
    if (url.pathname.endsWith("/")) url.pathname += "catalog.kec";
    return url.href;
  }
  if (source instanceof Blob) return source;
  // A copy, since it moves to the worker.
  if (source instanceof ArrayBuffer) return new Uint8Array(source.slice(0));
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice();
  }
  throw new AssetError("argument", "a bundle needs a URL or bytes");
}

/**
 * Opens a bundle, or several of which a later one wins. A patch comes after its base. Those that
 * they need are opened from beside them. From a server that takes ranges, it fetches only the
 * header and a part of the index.
 */
export async function openBundle(
  source: BundleSource | BundleSource[],
  options: OpenOptions = {},
): Promise<Bundle> {
  const locations = (Array.isArray(source) ? source : [source]).map(locationOf);
  if (locations.length === 0) throw new AssetError("argument", "the list of bundles is empty");
  engine ??= startEngine(options).catch((error: unknown) => {
    engine = undefined;
    throw asAssetError(error);
  });
  const started = await abortable(engine, options.signal);
  const sealing = options.keys && (await abortable(sealingOf(started, options.keys), options.signal));
  const channel = new Channel(started.module);
  try {
    await channel.call("open", options, locations, options.cacheSize ?? CACHE_SIZE, sealing);
  } catch (error) {
    channel.close();
    throw error;
  }
  return new Bundle(started, channel, options.locale);
}
