export type Pointer = number;

/** A `ke_status`. A function that gives one may also build a value, which `Runtime.call` gives. */
export type Status = number;

type View = (data: Pointer, size: number, view: Pointer) => Status;
type Describe = (data: Pointer, size: number) => Status;

/** What the C files in ../../wasm export. */
export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(size: number): Pointer;
  release(block: Pointer): void;
  describeError(): Status;
  describeHash: Describe;
  checksumOf(data: Pointer, size: number): bigint;
  idOf(name: Pointer): bigint;
  viewSize(): number;

  openBundle(name: Pointer, file: number, size: number, base: Pointer): Status;
  closeBundle(bundle: Pointer): void;
  describeBundle(bundle: Pointer): Status;
  checkPair(a: Pointer, b: Pointer): Status;
  localeChain(bundle: Pointer, locale: Pointer): Status;
  findEntry(bundle: Pointer, id: bigint, locale: Pointer): Status;
  describeEntry(bundle: Pointer, index: number): Status;
  locateEntry(bundle: Pointer, index: number): Status;
  locateIndex(bundle: Pointer): Status;
  readEntry(bundle: Pointer, index: number, offset: number, dst: Pointer, size: number): Status;

  describeTexture(data: Pointer, size: number, gpu: number, maxSize: number): Status;
  describeMesh(data: Pointer, size: number, withFloats: boolean): Status;
  describeIrradiance: Describe;
  describeMaterial: Describe;
  describeCollision: Describe;
  describeData: Describe;
  describeAudio: Describe;

  viewStrings: View;
  findString(strings: Pointer, context: Pointer, key: Pointer, n: bigint): Status;

  viewAtlas: View;
  findSprite(atlas: Pointer, id: bigint): Status;
  findClip(atlas: Pointer, id: bigint): Status;
  listSprites(atlas: Pointer): Status;
  listClips(atlas: Pointer): Status;
  sampleClip(atlas: Pointer, clip: bigint, ms: bigint): number;

  viewModel: View;
  viewSkeleton: View;
  viewAnimation: View;
  listPlainTracks(animation: Pointer): Status;
  rootMotion(animation: Pointer, from: number, to: number): Status;
  bindAnimation(animation: Pointer, model: Pointer, binding: Pointer): number;
  restPose(model: Pointer, pose: Pointer, weights: Pointer): void;
  sampleAnimation(
    animation: Pointer,
    model: Pointer,
    binding: Pointer,
    seconds: number,
    pose: Pointer,
    weights: Pointer,
  ): void;
  blendPose(pose: Pointer, other: Pointer, count: number, amount: number): void;
  worldMatrices(model: Pointer, pose: Pointer, world: Pointer): void;
  jointMatrices(skeleton: Pointer, world: Pointer, nodeCount: number, joints: Pointer): void;

  // ke-assets-vorbis.wasm has only the first group and these, which ke-assets.wasm lacks.
  openVorbis: Describe;
  readVorbis(samples: Pointer, frames: number): Status;

  // Likewise ke-assets-seal.wasm.
  createKeys(publicKey: Pointer, publicSize: number, secret: Pointer, secretSize: number): Status;
  openSealed(keys: Pointer, name: Pointer, size: number): Status;
  readSealed(bundle: Pointer, offset: number, size: number, room: Pointer): Status;
  closeSealed(bundle: Pointer): void;
}
