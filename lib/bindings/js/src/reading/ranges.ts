import type { Bytes } from "../types.js";
import type { RangeSource } from "./source.js";

const REQUEST_LIMIT = 6;
const REQUEST_SIZE_LIMIT = 1 << 20;
/** Neighbours may have padding between them. */
const GAP_LIMIT = 16;

interface Want {
  offset: number;
  size: number;
  signal: AbortSignal;
  resolve(bytes: Bytes): void;
  reject(error: unknown): void;
}

/** Fetches ranges in the order of asking, a few at a time, and joins those that are neighbours. */
export class RangeQueue {
  readonly #source: RangeSource;
  readonly #waiting = new Map<number, Want[]>();
  #requests = 0;
  #isScheduled = false;

  constructor(source: RangeSource) {
    this.#source = source;
  }

  fetch(offset: number, size: number, signal: AbortSignal): Promise<Bytes> {
    return new Promise((resolve, reject) => {
      const wants = this.#waiting.get(offset) ?? [];
      this.#waiting.set(offset, [...wants, { offset, size, signal, resolve, reject }]);
      // Wait a moment for its neighbours, which come as messages of their own.
      if (!this.#isScheduled) setTimeout(() => this.#startRequests(), 1);
      this.#isScheduled = true;
    });
  }

  #startRequests(): void {
    this.#isScheduled = false;
    for (const offset of this.#waiting.keys()) {
      if (this.#requests === REQUEST_LIMIT) break;
      const run = this.#takeRun(offset);
      if (run.length > 0) void this.#request(run);
    }
  }

  #takeRun(start: number): Want[] {
    const run: Want[] = [];
    let end = start;
    for (let at = start; at < end + GAP_LIMIT && end - start < REQUEST_SIZE_LIMIT;) {
      for (const want of this.#waiting.get(at) ?? []) {
        if (want.signal.aborted) {
          want.reject(want.signal.reason);
        } else {
          run.push(want);
          end = Math.max(end, at + want.size);
        }
      }
      this.#waiting.delete(at);
      at = Math.max(at + 1, end);
    }
    return run;
  }

  async #request(run: Want[]): Promise<void> {
    const request = new AbortController();
    let wanted = run.length;
    for (const { signal } of run) {
      signal.addEventListener("abort", () => --wanted === 0 && request.abort());
    }
    const start = run[0].offset;
    const end = run.reduce((most, want) => Math.max(most, want.offset + want.size), start);
    this.#requests++;
    try {
      const bytes = await this.#source.fetch(start, end, request.signal);
      for (const { offset, size, resolve } of run) {
        resolve(bytes.slice(offset - start, offset - start + size));
      }
    } catch (error) {
      for (const { reject } of run) reject(error);
    }
    this.#requests--;
    this.#startRequests();
  }
}
