// three.js's loaders under Node, without images: the independent readers of model_compare.mjs.
import fs from 'node:fs';
import path from 'node:path';
import { createRequire } from 'node:module';
import * as THREE from 'three';
import { FBXLoader } from 'three/examples/jsm/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader.js';
import { OBJLoader } from 'three/examples/jsm/loaders/OBJLoader.js';
import { MeshoptDecoder } from 'three/examples/jsm/libs/meshopt_decoder.module.js';

const require = createRequire(import.meta.url);
globalThis.self = globalThis;
globalThis.window = globalThis;
THREE.TextureLoader.prototype.load = () => new THREE.Texture();
THREE.FileLoader.prototype.load = (url, done) =>
    done(url.startsWith('data:')
        ? exact(Buffer.from(url.split(',')[1], 'base64'))
        : exact(fs.readFileSync(decodeURIComponent(url))));
console.warn = () => {};

function exact(buffer) {
    return buffer.buffer.slice(buffer.byteOffset, buffer.byteOffset + buffer.length);
}

// three's DRACOLoader needs a web worker, so this calls the decoder that it ships.
let dracoModule;
function loadDraco() {
    const file = require.resolve('three/examples/jsm/libs/draco/draco_decoder.js');
    const source = `${fs.readFileSync(file)}; return DracoDecoderModule();`;
    return new Function('require', '__dirname', source)(require, path.dirname(file));
}

const dracoLoader = {
    preload() {},
    async decodeDracoFile(bytes, done, ids, types) {
        const draco = await (dracoModule ??= loadDraco());
        const decoder = new draco.Decoder();
        const mesh = new draco.Mesh();
        decoder.DecodeArrayToMesh(new Int8Array(bytes), bytes.byteLength, mesh);
        const geometry = new THREE.BufferGeometry();
        for (const [name, id] of Object.entries(ids)) {
            const attribute = decoder.GetAttributeByUniqueId(mesh, id);
            const values = new draco.DracoFloat32Array();
            decoder.GetAttributeFloatForAllPoints(mesh, attribute, values);
            const array = globalThis[types[name]].from({ length: values.size() }, (_, i) => values.GetValue(i));
            geometry.setAttribute(name, new THREE.BufferAttribute(array, attribute.num_components()));
        }
        const face = new draco.DracoInt32Array();
        geometry.setIndex(Array.from({ length: 3 * mesh.num_faces() }, (_, i) => {
            decoder.GetFaceFromMesh(mesh, Math.floor(i / 3), face);
            return face.GetValue(i % 3);
        }));
        done(geometry);
    },
};

export function loadGltf(file) {
    return new GLTFLoader()
        .setDRACOLoader(dracoLoader)
        .setMeshoptDecoder(MeshoptDecoder)
        .register(() => ({ name: 'no_images', loadTexture: async () => new THREE.Texture() }))
        .parseAsync(exact(fs.readFileSync(file)), `${encodeURIComponent(path.dirname(file))}/`);
}

// An FBX or OBJ file's scene, in metres.
export function loadOther(file) {
    if (/\.obj$/i.test(file))
        return new OBJLoader().parse(fs.readFileSync(file, 'utf8'));
    const scene = new FBXLoader().parse(exact(fs.readFileSync(file)), '');
    const outer = new THREE.Group().add(scene);
    outer.scale.setScalar((scene.userData.unitScaleFactor ?? 1) / 100);
    outer.animations = scene.animations;
    return outer;
}
