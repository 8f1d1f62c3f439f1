// The installed package in Node, on what package.bats has cooked.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { AssetError, openBundle } from "ke-assets";

const file = readFileSync("out/assets.keb");
const manifest = JSON.parse(readFileSync("out/manifest.json"));
const bundle = await openBundle("out/assets.keb");
const failure = (code, message) => ({ constructor: AssetError, code, message });
const noise = (seed, size) => createHash("shake128", { outputLength: size }).update(seed).digest();
const near = (a, b) =>
  assert.ok(a.length === b.length && a.every((x, i) => Math.abs(x - b[i]) < 1e-3), `${a}\n${b}`);

test("a path, bytes, a Blob and a cooked folder each give every product", async () => {
  for (const source of ["out/assets.keb", file, new Blob([file]), "out/"]) {
    const opened = await openBundle(source);
    for (const { name, path } of manifest.assets) {
      assert.deepEqual(await opened.read(name), new Uint8Array(readFileSync(`out/${path}`)), name);
    }
    const names = (assets) => assets.map(({ name }) => name).sort();
    assert.deepEqual(names(await opened.list()), names(manifest.assets));
  }
  assert.equal(await bundle.text("./Grüße.TXT".normalize("NFD")), "hello");
});

test("errors name their cause", async () => {
  await assert.rejects(
    openBundle("none.keb"),
    failure("not-found", /none.keb: there is no such file/),
  );
  await assert.rejects(
    openBundle("src/odd.png"),
    failure("format", /odd.png: not a ke-assets bundle/),
  );
  await assert.rejects(openBundle(new Uint8Array()), failure("format", /not a ke-assets bundle/));
  await assert.rejects(openBundle(file.subarray(0, -1)), failure("corrupt", /bytes instead of/));
  await assert.rejects(openBundle(7), failure("argument", /URL or bytes/));
  await assert.rejects(bundle.read("nope.txt"), failure("not-found", /^nope.txt: .*assets.keb/));
  await assert.rejects(bundle.read(undefined), failure("argument", /a name, an id or a reference/));
  await assert.rejects(bundle.mesh("odd.png"), failure("format", /^odd.png: .*mesh/));
  await assert.rejects(bundle.data("odd.png"), failure("format", /^odd.png: .*JSON/));
  assert.equal(await bundle.describe("nope.txt"), undefined);
});

test("a changed byte gives an error, or changes nothing", async () => {
  let failures = 0;
  for (let at = 0; at < file.length; at += Math.floor(file.length / 23)) {
    const damaged = Uint8Array.from(file);
    damaged[at] ^= 1;
    try {
      const opened = await openBundle(damaged);
      for (const { name, path } of manifest.assets) {
        assert.ok(readFileSync(`out/${path}`).equals(await opened.read(name)));
      }
    } catch (error) {
      assert.match(error.code, /^(corrupt|format)$/);
      failures++;
    }
  }
  assert.ok(failures > 20);
});

test("bundles that are needed are opened, and a build that lacks their assets is refused", async () => {
  const build = (output) =>
    execFileSync("ke-assets", ["bundle", "set", "-o", output], { stdio: "pipe" });
  cpSync("src/empty.txt", "set/common.txt");
  writeFileSync("set/a.json", '{"$asset": "common.txt"}');
  writeFileSync("set/b.json", '[{"$asset": "common.txt"}]');
  writeFileSync(
    "set/ke-assets.json",
    '{"bundles": {"a": {"roots": ["a.json"]}, "b": {"roots": ["b.json"]}}}',
  );
  build("old");
  writeFileSync("set/added.txt", "new");
  writeFileSync("set/a.json", '{"$asset": "added.txt"}');
  writeFileSync("set/b.json", '[{"$asset": "added.txt"}]');
  build("new");
  const a = await openBundle("new/a.keb");
  assert.equal(await a.text(await a.data("a.json")), "new");
  await assert.rejects(
    openBundle(readFileSync("new/a.keb")),
    failure("not-found", /needs shared.keb/),
  );
  await assert.rejects(
    openBundle(["new/a.keb", "old/shared.keb"]),
    failure("mismatch", /a.keb.*shared.keb/),
  );
});

test("a tree gives what JSON text does", async () => {
  const text = await bundle.data("text.json");
  assert.deepEqual(Object.entries(text)[0], ["__proto__", [1.5, "\ufeffé", null, true]]);
  assert.deepEqual(await bundle.data("tree.json"), text);
  assert.equal((await bundle.describe(text.to)).name, "odd.png");
});

test("strings follow the locale", async () => {
  const german = await (await openBundle(file, { locale: "de-AT" })).strings("text.csv");
  assert.equal(german.locale, "de");
  assert.equal(german.text("title"), "Ein Fuchs auf der grünen Wiese");
  assert.equal(german.plural("walks", 2), "Bisher %d Spaziergänge");
  assert.equal(german.text("unknown"), "unknown");
  assert.equal((await bundle.strings("text.csv")).plural("walks", 1), "%d walk so far");
});

test("an atlas has its sprites, and plays its clips", async () => {
  const atlas = await bundle.atlas("fox.aseprite");
  const clip = atlas.clip("fox.aseprite#walk");
  const [first, second] = clip.frames;
  assert.equal(atlas.sample(clip, first.durationMs - 0.5), first.sprite);
  assert.equal(atlas.sample(clip, clip.durationMs + first.durationMs), second.sprite);
  assert.deepEqual(atlas.sprite(second.sprite.name), second.sprite);
  assert.equal(
    second.sprite.u1,
    Math.fround((second.sprite.x + second.sprite.width) / atlas.pages[0].width),
  );
  assert.equal((await bundle.describe(second.sprite.texture)).type, "texture");
  assert.ok(
    atlas.clips().some(({ id }) => id === clip.id) && atlas.sprites().length >= clip.frames.length,
  );
  assert.throws(() => atlas.sprite("wolf.png"), failure("not-found", /wolf.png/));
});

test("a model has its mesh and its skin, and its tracks agree with its poses", async () => {
  const model = await bundle.model("models/penguin.glb");
  const node = model.nodes.find(({ skeleton }) => skeleton !== null);
  const [primitive] = (await bundle.mesh(model.meshes[node.mesh].id, { floats: true })).primitives;
  const heights = primitive.attributes[0].floats.filter((_, index) => index % 3 === 1);
  near(
    [Math.min(...heights), Math.max(...heights)],
    [primitive.bounds.min[1], primitive.bounds.max[1]],
  );
  assert.equal((await bundle.material(primitive.material)).textures[0].slot, "baseColor");

  const skeleton = await bundle.skeleton(model.skeletons[node.skeleton].id);
  const atRest = skeleton.jointMatrices(model.worldMatrices(model.restPose()));
  near(
    atRest,
    atRest.map((_, index) => ((index % 16) % 5 === 0 ? 1 : 0)),
  );

  const wave = "models/penguin.glb#animation/wave";
  const animation = await bundle.animation(wave);
  const rotations = (await bundle.tracks(wave, "models/penguin.glb")).tracks.filter(
    ({ path }) => path === "rotation",
  );
  assert.ok(rotations.length > 0);
  for (const { node, times, values } of rotations) {
    const pose = model.sample(animation, times[1]);
    near(pose.transforms.subarray(10 * node + 3, 10 * node + 7), values.subarray(4, 8));
    near(model.worldMatrices(model.blend(model.restPose(), pose, 1)), model.worldMatrices(pose));
  }
});

test("a texture fits the GPU, or says why it cannot", async () => {
  const gpu = { formats: 0, maxSize: 16, norm16: false, filtersFloats: false };
  assert.equal((await bundle.textureData("even.png", gpu)).levels[0].width, 16);
  const heights = await bundle.textureData("heights.r16", { ...gpu, maxSize: 64 });
  assert.deepEqual([heights.format, heights.sampler.magFilter], ["r32f", "nearest"]);
  assert.equal(
    Math.round(new Float32Array(heights.levels[0].layers[0].buffer)[1000] * 65535),
    60_000,
  );
  const desktop = await openBundle("desktop/assets.keb");
  await assert.rejects(
    desktop.textureData("even.png", gpu),
    failure("unsupported", /even.png: .*bc7.*web/),
  );
});

const run = (...words) => execFileSync("ke-assets", words, { stdio: "pipe" });
const SEAL = ["--sign", "game.key", "--encrypt", "game.secret"];
const keys = { publicKey: readFileSync("game.pub", "utf8"), secret: readFileSync("game.secret") };

/** Checks that `source` holds exactly what was cooked into `folder`. */
async function assertHolds(source, folder, options) {
  const opened = await openBundle(source, options);
  const { assets } = JSON.parse(readFileSync(`${folder}/manifest.json`));
  for (const { name, path } of assets) {
    assert.ok(readFileSync(`${folder}/${path}`).equals(await opened.read(name)), name);
  }
  assert.equal((await opened.list()).length, assets.length);
}

test("a sealed bundle opens only with its keys, and a public key takes nothing else", async () => {
  run("keygen", "stranger");
  run("fold", "out/assets.keb", "-o", "sealed.keb", ...SEAL);
  run("fold", "out/assets.keb", "-o", "signed.keb", "--sign", "game.key");
  run("fold", "out/assets.keb", "-o", "encrypted.keb", "--encrypt", "game.secret");
  await assertHolds("sealed.keb", "out", { keys });
  await assertHolds("signed.keb", "out", { keys: { publicKey: keys.publicKey } });
  const secret = Buffer.from(String(keys.secret).split(":")[1].trim(), "hex");
  await assertHolds("encrypted.keb", "out", { keys: { secret } });
  await assertHolds("out/", "out", { keys: { secret } });

  const refused = (source, keys, code, message) =>
    assert.rejects(openBundle(source, { keys }), failure(code, message));
  const stranger = { publicKey: readFileSync("stranger.pub"), secret };
  await refused("sealed.keb", undefined, "mismatch", /it is sealed/);
  await refused("sealed.keb", { publicKey: keys.publicKey }, "mismatch", /it is encrypted/);
  await refused("sealed.keb", stranger, "mismatch", /another key/);
  await refused("sealed.keb", { secret, publicKey: undefined }, "argument", /publicKey/);
  await refused("sealed.keb", { secret, publickey: keys.publicKey }, "argument", /only publicKey/);
  await refused("sealed.keb", {}, "argument", /a public key, a secret or both/);
  for (const unsigned of ["out/assets.keb", "out/", "encrypted.keb"]) {
    await refused(unsigned, keys, "mismatch", /not signed/);
  }
});

test("the sealing module has all of libsodium that it calls", () => {
  const bytes = readFileSync(new URL(import.meta.resolve("ke-assets/ke-assets-seal.wasm")));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  assert.deepEqual(
    imports.filter(({ name }) => /crypto|sodium|blake|25519|poly|chacha|random/.test(name)),
    [],
  );
});

test("a sealed bundle that is altered, or spliced with another, is refused", async () => {
  for (const name of ["sealed.keb", "signed.keb"]) {
    const sealed = readFileSync(name);
    for (let at = 200; at < sealed.length; at += Math.floor(sealed.length / 7)) {
      const altered = Uint8Array.from(sealed);
      altered[at] ^= 1;
      await assert.rejects(assertHolds(altered, "out", { keys }), failure("corrupt", /seal|header/));
    }
  }
  // Each of these is signed, and they have one layout.
  const [one, other] = ["one", "other"].map((seed) => {
    mkdirSync("twin", { recursive: true });
    writeFileSync("twin/noise.bin", noise(seed, 200_000));
    run("bundle", "twin", "-o", seed, "--sign", "game.key");
    return readFileSync(`${seed}/assets.keb`);
  });
  assert.equal(one.length, other.length);
  for (const cut of [240, 100_000, one.length - 400]) {
    const spliced = Buffer.concat([one.subarray(0, cut), other.subarray(cut)]);
    await assert.rejects(assertHolds(spliced, "one", { keys }), failure("corrupt", /seal/));
  }
});

test("a base with its patches is the new release, plain or sealed", async () => {
  const sprite = (index, seed) => {
    const header = Buffer.from([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 40, 0, 40, 0, 24, 0]);
    writeFileSync(`game/ui/${index}.tga`, Buffer.concat([header, noise(seed, 4800)]));
  };
  for (const [folder, seal, options] of [
    ["plain", [], {}],
    ["sealed", SEAL, { keys }],
  ]) {
    rmSync("game", { recursive: true, force: true });
    mkdirSync("game/ui", { recursive: true });
    for (let index = 0; index < 60; index++) sprite(index, `${index}`);
    writeFileSync("game/ui.keatlas", '{"sprites": "ui"}');
    writeFileSync("game/gone.txt", "only in the first release");
    writeFileSync("game/large.bin", noise("large", 1_320_000));
    run("bundle", "game", "-o", `${folder}/0`, ...seal);
    rmSync("game/gone.txt");

    // The page is made by a recipe, and most of the large file is borrowed.
    const shipped = [`${folder}/0/assets.keb`];
    for (const release of [1, 2]) {
      sprite(100 + release, `new ${release}`);
      appendFileSync("game/large.bin", noise(`more ${release}`, 1000));
      const from = shipped.flatMap((path) => ["--patch-from", path]);
      run("bundle", "game", "-o", `${folder}/${release}`, ...from, ...seal);
      shipped.push(`${folder}/${release}/assets.patch.keb`);
      assert.ok(statSync(shipped.at(-1)).size < 100_000, "the large file's last chunk, and a sprite");
      await assertHolds(shipped, `${folder}/${release}`, options);
    }
    await assert.rejects(openBundle(shipped[1], options), failure("mismatch", /it is a patch/));
    await assert.rejects(
      openBundle([shipped[0], shipped[2]], options),
      failure("mismatch", /made from another build/),
    );
  }
  await assert.rejects(
    openBundle(["sealed/0/assets.keb", "plain/1/assets.patch.keb"], { keys }),
    failure("mismatch", /not signed/),
  );
});

test("a DLC takes what it needs from the base that is given, in any of its releases", async () => {
  const release = (folder, bundles, text) => {
    const ice = { roots: "ice/**", dlc: true };
    writeFileSync("shop/ke-assets.json", JSON.stringify({ bundles: { ...bundles, ice } }));
    writeFileSync("shop/font.txt", text);
    run("bundle", "shop", "-o", folder);
  };
  mkdirSync("shop/ice", { recursive: true });
  writeFileSync("shop/menu.txt", "menu");
  writeFileSync("shop/ice/level.json", '{"$asset": "../font.txt"}');
  const menu = { roots: "menu.txt" };
  release("first", { menu, fonts: { roots: "font.txt" } }, "old");
  release("patched", { menu, fonts: { roots: "font.txt" } }, "new");
  release("moved", { menu: { roots: "*.txt" } }, "moved");

  const font = async (...list) => (await openBundle(list)).text("font.txt");
  assert.equal(await font("first/ice.keb"), "old");
  assert.equal(await font("patched/menu.keb", "first/ice.keb"), "new");
  assert.equal(await font("moved/menu.keb", "first/ice.keb"), "moved");
});
