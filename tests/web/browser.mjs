// The package in Chromium, on what package.bats has cooked.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { after, beforeEach, test } from "node:test";
import { DEVICES, keAssets, launch, serve, standFor, troublesOf } from "./harness.mjs";

const PART_SIZE = 300_000;
const noise = (seed) => createHash("shake128", { outputLength: PART_SIZE }).update(seed).digest();
const digest = (bytes) => createHash("sha1").update(bytes).digest("hex");
const PARTS = Array.from({ length: 12 }, (_, index) => `${index}.bin`);

function release(changes = {}, words = ["-o", "site"]) {
  mkdirSync("parts", { recursive: true });
  for (const name of PARTS) writeFileSync(`parts/${name}`, noise(changes[name] ?? name));
  keAssets("bundle", "parts", ...words);
}

const site = await serve(".");
const browser = await launch();
const context = await browser.newContext();
const page = await context.newPage();
const troubles = troublesOf(page);

async function visit(where) {
  await where.goto(`${site.url}/blank`);
  await where.evaluate(async () => {
    globalThis.ke = await import("ke-assets");
    globalThis.failureOf = (work) =>
      work.then(
        () => "none",
        (error) => `${error.code}: ${error.message}`,
      );
  });
}

/** Opens the release, and gives the digests of some of its assets. */
function play(names, options = {}, url = "site/assets.keb") {
  site.sent = site.requests = 0;
  return page.evaluate(
    async ([names, options, url]) => {
      const bundle = await globalThis.ke.openBundle(url, options);
      const digests = names.map(async (name) => {
        const digest = await crypto.subtle.digest("SHA-1", await bundle.read(name));
        return new Uint8Array(digest).reduce(
          (text, byte) => text + byte.toString(16).padStart(2, "0"),
          "",
        );
      });
      return Promise.all(digests).finally(() => bundle.close());
    },
    [names, options, url],
  );
}

const expected = (names) => names.map((name) => digest(readFileSync(`parts/${name}`)));

await visit(page);
release();
beforeEach(() => Object.assign(site, { takesRanges: true, intercept: () => false }));
after(async () => {
  await browser.close();
  site.close();
  assert.deepEqual(troubles, []);
});

test("it fetches what is read, and after a release only what has changed", async () => {
  assert.deepEqual(await play(["3.bin"]), expected(["3.bin"]));
  assert.ok(site.sent < PART_SIZE + 20_000, `${site.sent}`);
  assert.deepEqual(await play(PARTS), expected(PARTS));
  release({ "0.bin": "another" });
  assert.deepEqual(await play(PARTS), expected(PARTS));
  assert.ok(site.sent > PART_SIZE && site.sent < PART_SIZE + 20_000, `${site.sent}`);
});

test("a cache that is damaged is passed over, and one that is full is trimmed", async () => {
  const sizes = await page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("ke-assets"));
    const chunks = () => database.transaction("chunks", "readwrite").objectStore("chunks");
    const size = async () =>
      (await result(chunks().getAll())).reduce((sum, one) => sum + one.byteLength, 0);
    const before = await size();
    for (const key of await result(chunks().getAllKeys()))
      await result(chunks().put(new ArrayBuffer(9), key));
    globalThis.cacheSize = size;
    return before;
  });
  assert.ok(sizes > PARTS.length * PART_SIZE);
  assert.deepEqual(await play(PARTS, { cacheSize: 1_000_000 }), expected(PARTS));
  assert.ok((await page.evaluate(() => globalThis.cacheSize())) <= 1_125_000);
});

test("a server may ignore ranges, always or at times, or be another origin", async () => {
  const uncached = { cacheSize: 0 };
  const elsewhere = `${site.url.replace("127.0.0.1", "localhost")}/site/assets.keb`;
  assert.deepEqual(await play(["5.bin"], uncached, elsewhere), expected(["5.bin"]));
  assert.ok(site.sent < PART_SIZE + 20_000);

  site.intercept = () => void (site.takesRanges = site.requests < 3);
  assert.deepEqual(await play(PARTS, uncached), expected(PARTS));

  Object.assign(site, { takesRanges: false, intercept: () => false });
  assert.deepEqual(await play(PARTS, uncached), expected(PARTS));
  assert.equal(site.sent, statSync("site/assets.keb").size);
});

test("progress rises to its total, and an abort ends the request", async () => {
  const steps = await page.evaluate(
    async (names) => {
      const steps = [];
      globalThis.bundle = await globalThis.ke.openBundle("site/assets.keb", { cacheSize: 0 });
      await globalThis.bundle.prefetch(names, { onProgress: (step) => steps.push(step) });
      return steps;
    },
    PARTS.slice(0, 4),
  );
  assert.ok(
    steps.length >= 4 && steps.every((step, i) => i === 0 || step.loaded > steps[i - 1].loaded),
  );
  assert.deepEqual(steps.at(-1), { loaded: 4 * PART_SIZE, total: 4 * PART_SIZE });

  const held = new Promise(
    (resolve) => (site.intercept = (_, response) => resolve(response) ?? true),
  );
  const reading = page.evaluate(() => {
    globalThis.control = new AbortController();
    return globalThis.bundle
      .read("9.bin", { signal: globalThis.control.signal })
      .catch((error) => error.name);
  });
  const closed = once(await held, "close");
  await page.evaluate(() => globalThis.control.abort());
  assert.equal(await reading, "AbortError");
  await closed;
  site.intercept = () => false;
  assert.equal(
    await page.evaluate(async () => (await globalThis.bundle.read("9.bin")).length),
    PART_SIZE,
  );
});

test("errors name their cause, and a read can be tried again", async () => {
  const opening = (url) =>
    page.evaluate((url) => globalThis.failureOf(globalThis.ke.openBundle(url)), url);
  const reading = (name) =>
    page.evaluate((name) => globalThis.failureOf(globalThis.bundle.read(name)), name);
  assert.match(
    await opening("none.keb?token=secret"),
    /^not-found: .*none.keb: the server answered 404/,
  );
  assert.match(await opening("blank"), /^format: .*not a ke-assets bundle/);

  site.intercept = (_, response) => response.writeHead(503).end();
  assert.match(await reading("7.bin"), /^io: .*assets.keb: the server answered 503/);
  site.intercept = (request) => request.socket.destroy();
  assert.match(await reading("7.bin"), /^io: .*assets.keb: the network is down/);
  site.intercept = () => false;
  assert.equal(await reading("7.bin"), "none");

  release({ "6.bin": "a later one" });
  assert.match(await reading("6.bin"), /^mismatch: .*another build has replaced it/);
  await page.evaluate(() => globalThis.bundle.close());
  assert.match(await reading("6.bin"), /^cancelled: /);
});

/** In the page: changes a bit of each cached chunk, and tells whether any started with `clear`. */
async function tamperWithCache(clear) {
  const result = (request) =>
    new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await result(indexedDB.open("ke-assets"));
  const chunks = () => database.transaction("chunks", "readwrite").objectStore("chunks");
  let isClear = false;
  for (const key of await result(chunks().getAllKeys())) {
    const bytes = new Uint8Array(await result(chunks().get(key)));
    isClear ||= clear.every((byte, index) => bytes[index] === byte);
    bytes[0] ^= 1;
    await result(chunks().put(bytes.buffer, key));
  }
  return isClear;
}

test("a sealed bundle and its patch come by ranges, and are cached as they are sealed", async () => {
  const seal = ["--sign", "game.key", "--encrypt", "game.secret"];
  const [publicKey, secret] = ["game.pub", "game.secret"].map((name) => readFileSync(name, "utf8"));
  const options = { keys: { publicKey, secret } };
  const OPENING = 100_000;
  const fetches = () =>
    page.evaluate(
      () => performance.getEntries().filter(({ name }) => name.endsWith("seal.wasm")).length,
    );
  assert.equal(await fetches(), 0);

  release({ "3.bin": "bought art" }, ["-o", "sealed", ...seal]);
  assert.deepEqual(await play(["3.bin"], options, "sealed/assets.keb"), expected(["3.bin"]));
  assert.ok(site.sent < PART_SIZE + OPENING, `${site.sent}`);
  assert.deepEqual(await play(PARTS, options, "sealed/assets.keb"), expected(PARTS));

  const changes = { "3.bin": "bought art", "5.bin": "mended" };
  release(changes, ["-o", "next", "--patch-from", "sealed/assets.keb", ...seal]);
  const patched = ["sealed/assets.keb", "next/assets.patch.keb"];
  assert.deepEqual(await play(PARTS, options, patched), expected(PARTS));
  assert.ok(site.sent > PART_SIZE && site.sent < PART_SIZE + 2 * OPENING, `${site.sent}`);
  assert.deepEqual(await play(PARTS, options, "next/assets.keb"), expected(PARTS));
  assert.ok(site.sent < OPENING, `${site.sent}`);

  const clear = [...noise("bought art").subarray(0, 16)];
  assert.equal(await page.evaluate(tamperWithCache, clear), false);
  assert.deepEqual(await play(PARTS, options, "next/assets.keb"), expected(PARTS));
  assert.ok(site.sent > PARTS.length * PART_SIZE, `${site.sent}`);
  assert.equal(await fetches(), 1);

  await assert.rejects(play(PARTS, options), /not signed/);
  const altered = readFileSync("next/assets.keb");
  altered[altered.length >> 1] ^= 1;
  writeFileSync("altered.keb", altered);
  await assert.rejects(play(PARTS, { ...options, cacheSize: 0 }, "altered.keb"), /seal is broken/);
});

test("a sound loops on its loop", async () => {
  for (const name of ["tone.wav", "music.wav"]) {
    const { loop, worst } = await page.evaluate(async (name) => {
      const context = new OfflineAudioContext(1, 20_000, 48_000);
      const sound = await (await globalThis.ke.openBundle("out/assets.keb")).audio(name, context);
      const source = sound.createSource();
      source.connect(context.destination);
      source.start();
      const played = (await context.startRendering()).getChannelData(0);
      const errors = played.map((sample, i) =>
        Math.abs(sample - (9000 / 32768) * Math.sin((i * Math.PI) / 50)),
      );
      return { loop: sound.loop, worst: Math.max(...errors.subarray(500)) };
    }, name);
    assert.deepEqual(loop, { start: 1000 / 48_000, end: 5000 / 48_000 });
    assert.ok(worst < 0.03, `${name}: ${worst}`);
  }
});

/** In the page: loads a sound as it is, then as a browser without Ogg does, and compares them. */
async function withAndWithoutOgg([name, rate]) {
  const context = new OfflineAudioContext(1, 1, rate);
  const bundle = await globalThis.ke.openBundle("out/assets.keb");
  try {
    const own = await bundle.audio(name, context);
    const decode = context.decodeAudioData.bind(context);
    context.decodeAudioData = (data) => {
      if (new TextDecoder().decode(data.slice(0, 4)) !== "OggS") return decode(data);
      structuredClone(data, { transfer: [data] });
      return Promise.reject(null);
    };
    const ours = await bundle.audio(name, context);
    let worst = 0;
    for (let channel = 0; channel < own.buffer.numberOfChannels; channel++) {
      const [a, b] = [own, ours].map(({ buffer }) => buffer.getChannelData(channel));
      // Chromium's own may end early, and its resampling then differs over the last frames.
      for (let i = 0; i < Math.min(a.length - 32, b.length); i++)
        worst = Math.max(worst, Math.abs(a[i] - b[i]));
    }
    const shapeOf = ({ buffer, loop }) => ({
      channels: buffer.numberOfChannels,
      rate: buffer.sampleRate,
      frames: buffer.length,
      loop,
    });
    return { own: shapeOf(own), ours: shapeOf(ours), worst };
  } catch (error) {
    return `${error.code}: ${error.message}`;
  } finally {
    await bundle.close();
  }
}

test("where the browser refuses Ogg, Vorbis gives the same sound, and Opus an error", async () => {
  const compare = (name, rate) => page.evaluate(withAndWithoutOgg, [name, rate]);
  const fetches = () =>
    page.evaluate(
      () => performance.getEntries().filter(({ name }) => name.endsWith("vorbis.wasm")).length,
    );
  assert.match(await compare("speech.wav", 48_000), /^unsupported: speech.wav: .*opus.*18\.4/);
  assert.equal(await fetches(), 0);

  await page.route("**/*vorbis.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  assert.match(await compare("music.wav", 48_000), /^io: music.wav: .*vorbis.wasm: .* 503/);

  const sounds = [
    ["music.wav", 48_000, 9600],
    ["music.wav", 24_000, 4800],
    ...[2, 3, 4, 5, 6, 7, 8].map((channels) => [`channels${channels}.wav`, 44_100, 20_011]),
  ];
  for (const [name, rate, frames] of sounds) {
    const result = await compare(name, rate);
    const message = `${name}: ${JSON.stringify(result)}`;
    assert.ok(result.worst < 1e-4, message);
    assert.deepEqual(result.ours, { ...result.own, frames }, message);
  }
  assert.equal(await fetches(), 2);
});

test("the page sees what watch cooks", async () => {
  mkdirSync("art");
  writeFileSync("art/title.txt", "before");
  writeFileSync("art/other.txt", "the same");
  const watch = spawn("ke-assets", ["watch", "art", "-o", "live", "--json"]);
  try {
    await new Promise((resolve, reject) => {
      watch.stdout.on("data", (text) => text.includes("published") && resolve());
      watch.on("exit", (status) => reject(new Error(`watch ended with status ${status}`)));
    });
    const before = await page.evaluate(async () => {
      const bundle = await globalThis.ke.openBundle("live/");
      globalThis.reloaded = new Promise((resolve) => {
        bundle.watch(async (changes) =>
          resolve([changes.map(({ name }) => name), await bundle.text("title.txt")]),
        );
      }).finally(() => bundle.close());
      return bundle.text("title.txt");
    });
    assert.equal(before, "before");
    writeFileSync("art/title.txt", "after");
    assert.deepEqual(await page.evaluate(() => globalThis.reloaded), [["title.txt"], "after"]);
  } finally {
    watch.kill();
  }
});

/** In the page: uploads textures, and gives each one's format and what a shader samples from it. */
async function sampleTextures(lookups) {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  const bundle = await globalThis.ke.openBundle("out/assets.keb");
  const results = [];
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
  for (const [name, sampler, at] of lookups) {
    const { texture, target, format } = await bundle.texture(name, gl);
    const program = gl.createProgram();
    for (const [stage, text] of [
      [gl.VERTEX_SHADER, "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 2.0; }"],
      [
        gl.FRAGMENT_SHADER,
        `uniform highp ${sampler} t; out highp vec4 c; void main() { c = textureLod(t, ${at}); }`,
      ],
    ]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, `#version 300 es\n${text}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.bindTexture(target, texture);
    gl.drawArrays(gl.POINTS, 0, 1);
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    results.push({
      format,
      pixel: [...pixel],
      error: gl.getError(),
      flips: gl.getParameter(gl.UNPACK_FLIP_Y_WEBGL),
    });
  }
  return results;
}

test("each kind of device samples every shape of texture, in its best format", async () => {
  const linear = (share) => 255 * (((40 + 170 * share) / 255 + 0.055) / 1.055) ** 2.4;
  // The last is where in the source image that lies, or else the values themselves.
  const lookups = [
    ["even.png", "sampler2D", "vec2(0.25, 0.75), 0.0", [0.25, 0.75].map(linear)],
    ["uneven_mips.png", "sampler2D", "vec2(0.25, 0.75), 3.0", [0.25, 0.75].map(linear)],
    ["odd.png", "sampler2D", "vec2(0.25, 0.75), 1.0", [0.25, 0.75].map(linear)],
    ["cube.png", "samplerCube", "vec3(0, 0, 1), 1.0", [0.5, 0.75].map(linear)],
    ["array.png", "sampler2DArray", "vec3(0.25, 0.5, 2), 0.0", [0.25, 5 / 6].map(linear)],
    ["volume.png", "sampler3D", "vec3(0.25, 0.5, 0.625), 0.0", [0.25, 0.625].map(linear)],
    ["heights.r16", "sampler2D", "vec2(0.5, 0.5), 0.0", [127, 0]],
  ];
  const best = { desktop: "bc7", iphone: "astc4x4", "old-android": "etc2-rgb", plain: "rgba8" };
  for (const device of Object.keys(DEVICES)) {
    const tab = await context.newPage();
    await standFor(tab, device);
    await visit(tab);
    const results = await tab.evaluate(sampleTextures, lookups);
    assert.deepEqual(
      results.slice(0, 3).map(({ format }) => format),
      [best[device], best[device], "rgba8"],
    );
    for (const [index, { pixel, error, flips }] of results.entries()) {
      const [name, , , wanted] = lookups[index];
      assert.deepEqual([error, flips], [0, true], `${device} ${name}`);
      assert.ok(
        wanted.every((value, i) => Math.abs(value - pixel[i]) < 10),
        `${device} ${name}: ${pixel}, ${wanted}`,
      );
    }
    await tab.close();
  }
});
