import { asAssetError } from "../errors.js";
import type { Bytes, LoadOptions } from "../types.js";
import type { Exports, Pointer, Status } from "../wasm/exports.js";
import { Runtime } from "../wasm/runtime.js";
import { type Piece, type RangeSource, type Source, amongPieces } from "./source.js";

/** What a worker needs to read sealed bundles: ke-assets-seal.wasm, and the keys. */
export interface Sealing {
  module: WebAssembly.Module;
  publicKey?: Bytes;
  secret?: Bytes;
}

interface Envelope {
  handle: Pointer;
  size: number;
  /** Where the bundle starts in the file. */
  start: number;
}

const KIND_OFFSET = 22;
const KIND_SEALED = 3;

/** The top of the tree ends the file, and in a small bundle the index is there too. */
const TAIL_SIZE = 16 << 10;

/** The sealing module and a `ke_keys`. */
export class Unsealer {
  private constructor(
    readonly runtime: Runtime,
    readonly keys: Pointer,
    readonly hasPublicKey: boolean,
  ) {}

  static async create({ module, publicKey, secret }: Sealing): Promise<Unsealer> {
    const runtime = await Runtime.create(module);
    const pass = (key?: Bytes): [Pointer, number] =>
      key ? [runtime.copy(key), key.length] : [0, 0];
    const keys = runtime.call<Pointer>((c) => c.createKeys(...pass(publicKey), ...pass(secret)));
    return new Unsealer(runtime, keys, publicKey !== undefined);
  }

  /** With a public key every file goes to the module, which refuses those that are not signed. */
  async open(file: Source, options: LoadOptions): Promise<RangeSource> {
    const isPlain = file.head[KIND_OFFSET] !== KIND_SEALED && !this.hasPublicKey;
    return isPlain ? file : SealedSource.open(this, file, options);
  }
}

/** The bundle within a seal. `fetch` gives its bytes as they are stored, and `unseal` checks them. */
class SealedSource implements RangeSource {
  head: Bytes = new Uint8Array();
  size = 0;
  readonly url?: string;
  readonly name: string;
  readonly #runtime: Runtime;
  readonly #file: Source;
  #envelope!: Envelope;
  /** What lies at each end of the file, and so was fetched at once. */
  readonly #ends: Piece[];
  /** Many chunks wait for one node of the tree. */
  readonly #arriving = new Map<number, Promise<Piece>>();

  private constructor(runtime: Runtime, file: Source) {
    this.#runtime = runtime;
    this.#file = file;
    this.#ends = [{ offset: 0, bytes: file.head }];
    this.url = file.url;
    this.name = file.name;
  }

  static async open(
    { runtime, keys }: Unsealer,
    file: Source,
    { signal }: LoadOptions,
  ): Promise<SealedSource> {
    const source = new SealedSource(runtime, file);
    if (file.size > file.head.length) {
      const offset = Math.max(file.size - TAIL_SIZE, 0);
      source.#ends.push({ offset, bytes: await file.fetch(offset, file.size, signal) });
    }
    const pieces: Piece[] = [];
    const open = (c: Exports): Status => c.openSealed(keys, runtime.text(file.name), file.size);
    source.#envelope = await source.#call<Envelope>(open, pieces);
    runtime.releaseAfter(source, runtime.exports.closeSealed, source.#envelope.handle);
    source.size = source.#envelope.size;
    source.head = await source.#read(0, Math.min(file.head.length, source.size), pieces);
    return source;
  }

  get isRemote(): boolean {
    return this.#file.isRemote;
  }

  isReplaced(): Promise<boolean> {
    return this.#file.isReplaced();
  }

  async fetch(start: number, end: number, signal?: AbortSignal): Promise<Bytes> {
    const offset = this.#envelope.start + start;
    const size = end - start;
    return amongPieces(this.#ends, offset, size) ?? this.#file.fetch(offset, offset + size, signal);
  }

  unseal(start: number, stored: Bytes): Promise<Bytes> {
    const piece = { offset: this.#envelope.start + start, bytes: stored };
    return this.#read(start, stored.length, [piece]);
  }

  async #read(start: number, size: number, pieces: Piece[]): Promise<Bytes> {
    const read = (c: Exports): Status =>
      c.readSealed(this.#envelope.handle, start, size, this.#runtime.room(size));
    return this.#call(read, pieces, this.name);
  }

  /** A call that lacks bytes fails, and is made again once they are among `pieces`. */
  async #call<T>(call: (c: Exports) => Status, pieces: Piece[], label?: string): Promise<T> {
    for (;;) {
      let loadMissing: (() => Promise<Piece>) | undefined;
      this.#runtime.reader = (_, offset, size): Bytes | undefined => {
        const bytes = amongPieces(pieces, offset, size) ?? amongPieces(this.#ends, offset, size);
        if (!bytes) loadMissing ??= (): Promise<Piece> => this.#load(offset, size);
        return bytes;
      };
      try {
        return this.#runtime.call(call);
      } catch (error) {
        if (!loadMissing) throw asAssetError(error, label);
        pieces.push(await loadMissing());
      }
    }
  }

  #load(offset: number, size: number): Promise<Piece> {
    let piece = this.#arriving.get(offset);
    if (!piece) {
      piece = this.#file
        .fetch(offset, offset + size)
        .then((bytes) => ({ offset, bytes }))
        .finally(() => this.#arriving.delete(offset));
      this.#arriving.set(offset, piece);
    }
    return piece;
  }
}
