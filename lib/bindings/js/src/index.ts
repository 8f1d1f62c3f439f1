export type { Atlas, AtlasPage, Clip, Slice, Sprite } from "./assets/atlas.js";
export type { Sound } from "./assets/audio.js";
export type {
  CollisionShape,
  Material,
  MaterialFeature,
  MaterialSlot,
  MaterialTexture,
  Mesh,
  MeshAttribute,
  MeshPrimitive,
} from "./assets/mesh.js";
export type {
  Animation,
  Joint,
  Model,
  ModelCamera,
  ModelLight,
  ModelNode,
  ModelPart,
  Pose,
  Skeleton,
  Transform,
} from "./assets/model.js";
export type { Strings } from "./assets/strings.js";
export type { Gpu, Irradiance, Sampler, TextureData, TextureLevel } from "./assets/texture.js";
export { GpuFormats } from "./assets/texture.js";
export type { Track, Tracks } from "./assets/tracks.js";
export { type GlTexture, gpuOf, uploadTexture } from "./assets/webgl.js";
export type { Bundle } from "./bundle.js";
export { AssetError, type ErrorCode } from "./errors.js";
export { type BundleSource, type Keys, type OpenOptions, openBundle } from "./open.js";
export { ThreeLoader, type ThreeModel } from "./three/loader.js";
export type {
  AssetId,
  AssetInfo,
  AssetKey,
  AssetReference,
  LoadOptions,
  Progress,
} from "./types.js";
