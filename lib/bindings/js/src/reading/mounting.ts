import { AssetError } from "../errors.js";
import type { BundleFile } from "./bundle_file.js";
import type { Location } from "./source.js";

type Opener = (location: Location) => Promise<BundleFile>;

/** Opens those that are given, and the ones that they need. The file that wins comes first. */
export async function mountAll(locations: Location[], open: Opener): Promise<BundleFile[]> {
  const files = await mountPatches(await Promise.all(locations.map(open)));
  await addNeeded(files, open);
  for (const [index, file] of files.entries()) {
    for (const other of files.slice(0, index)) await file.checkPair(other);
  }
  return files;
}

/** Each patch takes its base out of the list. */
async function mountPatches(given: BundleFile[]): Promise<BundleFile[]> {
  const files: BundleFile[] = [];
  for (const file of given) {
    if (file.info.isPatch) {
      const place = files.findIndex((other) => other.info.name === file.info.name);
      if (place < 0) {
        const cause = `it is a patch; give ${file.info.name}.keb before it, in a list`;
        throw new AssetError("mismatch", `${file.source.name}: ${cause}`);
      }
      await file.mountOver(files.splice(place, 1)[0]);
    }
    files.unshift(file);
  }
  return files;
}

/** A DLC may outlast a bundle that it needs, so only a load that then misses an asset fails. */
async function addNeeded(files: BundleFile[], open: Opener): Promise<void> {
  const bases = files.filter((file) => !file.info.isDlc).flatMap((file) => file.layers);
  for (const file of files) {
    const followsBase = file.info.isDlc && bases.length > 0;
    for (const name of file.info.needs) {
      if (files.some((other) => other.info.name === name)) continue;
      const needed = followsBase
        ? await openBesideAny(bases, name, open)
        : await openBeside(firstToNeed(file, name), name, open);
      if (needed) files.push(needed);
    }
  }
}

/** A bundle was shipped beside the first layer that needed it. */
function firstToNeed(file: BundleFile, name: string): BundleFile {
  return file.base?.info.needs.includes(name) ? firstToNeed(file.base, name) : file;
}

async function openBeside(file: BundleFile, name: string, open: Opener): Promise<BundleFile> {
  const { url } = file.source;
  if (!url) {
    const cause = `it needs ${name}.keb; give both to openBundle, in a list`;
    throw new AssetError("not-found", `${file.info.name}.keb: ${cause}`);
  }
  const relative = `${encodeURIComponent(name)}.keb${new URL(url).search}`;
  const sibling = await open(new URL(relative, url).href);
  if (sibling.info.name !== name || sibling.info.isPatch) {
    throw new AssetError("mismatch", `${name}.keb is another bundle than its name says`);
  }
  return sibling;
}

async function openBesideAny(
  files: BundleFile[],
  name: string,
  open: Opener,
): Promise<BundleFile | undefined> {
  for (const file of files) {
    try {
      return await openBeside(file, name, open);
    } catch (error) {
      if (!(error instanceof AssetError) || error.code !== "not-found") throw error;
    }
  }
  return undefined;
}
