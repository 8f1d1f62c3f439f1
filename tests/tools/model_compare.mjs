// model_compare.mjs SRC OUT DECODED: checks each model that `extract --decode` wrote with the
// Khronos validator, and against its source as three.js reads it, within the errors that the
// manifest states. Tangents that the source lacks are compared with the reference MikkTSpace.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as THREE from 'three';
import validator from 'gltf-validator';
import { createRequire } from 'node:module';
import { loadGltf, loadOther } from './model_loading.mjs';

const { generateTangents } = createRequire(import.meta.url)('mikktspace');
const [sourceFolder, cookedFolder, decodedFolder] = process.argv.slice(2);
const ROUNDING = 2e-6;
const MOMENTS = [0.137, 0.511, 0.893];
const totals = { models: 0, failed: 0, elements: 0, poses: 0, runtimePoses: 0, worstPose: 0, tangents: 0, otherTangents: 0 };

function statedErrors(assets, model) {
    const worst = new Proxy({}, { get: (all, key) => all[key] ?? 0 });
    for (const part of assets.filter(asset => asset.source === model.source)) {
        for (const [key, value] of Object.entries(part.info ?? {}))
            if (key.endsWith('Error'))
                worst[key] = Math.max(worst[key], value * 1.001);
    }
    return worst;
}

// Every drawn object, depth first and by rising node index, which is how the cooker orders them.
async function drawables(gltf) {
    const nodes = await gltf.parser.getDependencies('node');
    const found = [];
    const visit = object => {
        const children = object.children.map(child => [nodes.indexOf(child), child]);
        for (let i = 0; object.geometry && i < (object.isInstancedMesh ? object.count : 1); i++)
            found.push({ object, instance: i });
        children.sort((a, b) => a[0] - b[0]).forEach(([, child]) => visit(child));
    };
    const roots = nodes.filter(node => !nodes.includes(node.parent));
    roots.forEach(visit);
    return { root: new THREE.Group().add(...roots), found };
}

function cornersOf(object) {
    const { index, attributes } = object.geometry;
    const list = index ? Array.from(index.array) : [...Array(attributes.position.count).keys()];
    if (!object.isLine || object.isLineSegments)
        return list;
    const ends = object.isLineLoop ? [...list, list[0]] : list;
    return ends.slice(1).flatMap((end, i) => [ends[i], end]);
}

function worldPositions({ object, instance }) {
    const { position } = object.geometry.attributes;
    const matrix = new THREE.Matrix4();
    if (object.isInstancedMesh)
        object.getMatrixAt(instance, matrix);
    matrix.premultiply(object.matrixWorld);
    const point = new THREE.Vector3();
    const values = new Float64Array(3 * position.count);
    for (let i = 0; i < position.count; i++) {
        if (object.isMesh)
            object.getVertexPosition(i, point);
        else
            point.fromBufferAttribute(position, i);
        point.applyMatrix4(matrix).toArray(values, 3 * i);
    }
    return values;
}

// Some sources write a quarter turn as 0.707, which three.js would take as a slight scaling.
function normaliseRotations(root, clips) {
    root.traverse(object => object.quaternion.normalize());
    const isRotation = track => track.ValueTypeName === 'quaternion' && track.getValueSize() === 4;
    for (const { values } of clips.flatMap(clip => clip.tracks).filter(isRotation))
        for (let i = 0; i < values.length; i += 4)
            new THREE.Quaternion().fromArray(values, i).normalize().toArray(values, i);
}

// For each drawable, its vertices at rest and at three moments of each animation.
function poses(root, found, clips) {
    normaliseRotations(root, clips);
    root.updateMatrixWorld(true);
    const all = found.map(drawable => [worldPositions(drawable)]);
    const mixer = new THREE.AnimationMixer(root);
    for (const clip of clips) {
        mixer.clipAction(clip).play();
        for (const moment of MOMENTS) {
            mixer.setTime(moment * clip.duration);
            root.updateMatrixWorld(true);
            found.forEach((drawable, i) => all[i].push(worldPositions(drawable)));
        }
        mixer.stopAllAction();
    }
    return all;
}

function valuesOf(attribute, width) {
    return Float64Array.from({ length: attribute.count * width },
        (_, i) => attribute.getComponent(Math.floor(i / width), i % width));
}

function unitValuesOf(attribute) {
    const copy = new THREE.BufferAttribute(new Float32Array(valuesOf(attribute, 3)), 3);
    new THREE.BufferGeometry().setAttribute('normal', copy).normalizeNormals();
    return copy.array;
}

function distance(channel, a, b) {
    let worst = 0;
    for (let c = 0; c < channel.width; c++)
        worst = Math.max(worst, Math.abs(channel.source[a * channel.width + c] - channel.cooked[b * channel.width + c]));
    return worst;
}

// Pairs each source corner with a cooked one, so that whole elements agree in every channel and
// keep their winding. The first channel is a position. Gives the cooked vertex of each corner.
function matchElements(size, source, cooked, channels) {
    if (source.length !== cooked.length)
        throw new Error(`${source.length / size} elements became ${cooked.length / size}`);
    const [first] = channels;
    const keyOf = (values, vertex) => values[3 * vertex] + 0.61 * values[3 * vertex + 1] + 0.37 * values[3 * vertex + 2];
    const keys = cooked.map(vertex => keyOf(first.cooked, vertex));
    const order = [...cooked.keys()].sort((a, b) => keys[a] - keys[b]);
    const taken = new Set();
    const partners = [];
    for (let at = 0; at < source.length; at += size) {
        const key = keyOf(first.source, source[at]);
        let low = 0;
        for (let step = 2 ** 30; step >= 1; step /= 2)
            low += keys[order[low + step - 1]] < key - 2 * first.tolerance ? step : 0;
        let best;
        for (; keys[order[low]] <= key + 2 * first.tolerance; low++) {
            const start = order[low] - order[low] % size;
            const vertices = [...Array(size).keys()].map(i => cooked[start + (order[low] + i) % size]);
            const misfit = channel => Math.max(...vertices.map((v, i) => distance(channel, source[at + i], v))) / channel.tolerance;
            if (taken.has(start) || !channels.every(channel => misfit(channel) <= 1))
                continue;
            const total = channels.reduce((sum, channel) => sum + misfit(channel), 0);
            best = best?.total <= total ? best : { start, vertices, total };
        }
        if (!best)
            throw new Error(`element ${at / size} has no match within the stated errors`);
        taken.add(best.start);
        partners.push(...best.vertices);
    }
    totals.elements += source.length / size;
    return partners;
}

// The reference gives (1, 0, 0) where the UVs give no direction, and we give one in the surface.
function compareTangents(source, corners, cooked, partners, errors) {
    const unrolled = (values, width) => Float32Array.from(corners.flatMap(v => [...values.subarray(v * width, v * width + width)]));
    const uvs = unrolled(valuesOf(source.uv, 2), 2).map((value, i) => i % 2 ? 1 - value : value);
    const wanted = generateTangents(unrolled(valuesOf(source.position, 3), 3), unrolled(unitValuesOf(source.normal), 3), uvs);
    const channel = { width: 4, source: wanted, cooked: valuesOf(cooked.tangent, 4) };
    partners.forEach((vertex, corner) => {
        const [x, y, z] = wanted.subarray(4 * corner);
        if (y === 0 && z === 0 && (x === 0 || x === 1))
            return;
        totals.tangents++;
        totals.otherTangents += distance(channel, corner, vertex) > errors.tangentError + 1e-3;
    });
}

function largest(arrays) {
    return arrays.reduce((most, values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), most), 0);
}

// Each node above a vertex may add its errors, over an arm no longer than the model is wide.
function poseTolerance(object, reach, errors) {
    const depthOf = node => node ? 1 + depthOf(node.parent) : 0;
    const depth = Math.max(...[object, ...object.skeleton?.bones ?? []].map(depthOf));
    const stretch = object.matrixWorld.getMaxScaleOnAxis();
    const targets = object.morphTargetInfluences?.length ?? 0;
    const turning = errors.rotationError * Math.PI / 180 + errors.scaleError + ROUNDING;
    return 2 * (1 + targets) * errors.positionError * Math.max(stretch, 1) +
        depth * (errors.translationError + 2 * reach * turning) + 4 * reach * errors.weightError;
}

function compareDrawable(source, cooked, sourcePoses, cookedPoses, errors, reach) {
    const [before, after] = [source, cooked].map(object => object.geometry.attributes);
    const tolerances = { position: errors.positionError, uv: errors.uvError, uv1: errors.uvError,
                         color: errors.colorError, normal: 2 * errors.normalError };
    const channels = Object.entries(tolerances).filter(([name]) => before[name]).map(([name, error]) => {
        const width = before[name].itemSize;
        const [a, b] = [before, after].map(all => name === 'normal' ? unitValuesOf(all[name]) : valuesOf(all[name], width));
        return { width, source: a, cooked: b, tolerance: error + ROUNDING * Math.max(largest([a]), 1e-3) };
    });
    const tolerance = poseTolerance(source, reach, errors);
    const posed = sourcePoses.map((values, i) => ({ width: 3, source: values, cooked: cookedPoses[i], tolerance }));
    const corners = cornersOf(source);
    const size = source.isMesh ? 3 : source.isLine ? 2 : 1;
    const partners = matchElements(size, corners, cornersOf(cooked), [...channels, ...posed]);
    for (const channel of posed.slice(1))
        partners.forEach((vertex, i) => totals.worstPose = Math.max(totals.worstPose, distance(channel, corners[i], vertex) / reach));
    if (after.tangent && !before.tangent && before.normal && before.uv && !before.uv1)
        compareTangents(before, corners, after, partners, errors);
}

// What a game would draw through <ke/model.h>, against the decoded GLB in the same pose.
function compareRuntime(name, cooked, cookedPoses, clip, reach) {
    const seconds = MOMENTS.at(-1) * clip.duration;
    const drawn = execFileSync('model_draw', [cookedFolder, name, 'last', seconds], { maxBuffer: 2 ** 28 })
        .toString().trim().split('\n').map(line => line.split(' ').map(Number));
    const wanted = cooked.found.flatMap(({ object }, i) =>
        cornersOf(object).map(vertex => cookedPoses[i].at(-1).subarray(3 * vertex, 3 * vertex + 3)));
    // A mirrored triangle has its last two corners swapped.
    wanted.forEach((point, at) => {
        const isAt = other => other && point.every((value, c) => Math.abs(value - other[c]) <= 1e-4 * reach);
        if (![0, 1, -1].some(step => isAt(drawn[at + step])))
            throw new Error(`the runtime puts corner ${at} at ${drawn[at]}, and three.js at ${point}`);
    });
    totals.runtimePoses++;
}

async function compareGltf(sourceFile, decodedFile, errors, name) {
    const files = [await loadGltf(sourceFile), await loadGltf(decodedFile)];
    const [source, cooked] = await Promise.all(files.map(drawables));
    if (source.found.length !== cooked.found.length)
        throw new Error(`${source.found.length} drawn objects became ${cooked.found.length}`);
    const [before, after] = [source, cooked].map((side, i) => poses(side.root, side.found, files[i].animations));
    const reach = largest(before.flat());
    source.found.forEach(({ object }, i) => compareDrawable(object, cooked.found[i].object, before[i], after[i], errors, reach));
    totals.poses += MOMENTS.length * files[0].animations.length;
    if (files[1].animations.length > 0)
        compareRuntime(name, cooked, after, files[1].animations.at(-1), reach);
}

// Two readers may cut a polygon differently, so this compares counts and the sets of corners.
async function compareOther(sourceFile, decodedFile, errors) {
    const sides = [loadOther(sourceFile), (await loadGltf(decodedFile)).scene].map((scene, side) => {
        const corners = [];
        scene.updateMatrixWorld(true);
        scene.traverse(object => {
            const { uv } = object.geometry?.attributes ?? {};
            const positions = object.isMesh ? worldPositions({ object }) : null;
            for (const v of positions ? cornersOf(object) : [])
                corners.push([...positions.subarray(3 * v, 3 * v + 3), ...uv ? [uv.getX(v), side ? uv.getY(v) : 1 - uv.getY(v)] : []]);
        });
        return corners.sort((a, b) => a[0] - b[0]);
    });
    if (sides[0].length !== sides[1].length)
        throw new Error(`${sides[0].length / 3} triangles became ${sides[1].length / 3}`);
    const slack = 2 * errors.positionError + 10 * ROUNDING * largest(sides[0]);
    const near = (a, b) => a.every((value, c) => Math.abs(value - (b[c] ?? value)) <= (c < 3 ? slack : errors.uvError + slack));
    for (const [these, those] of [sides, [sides[1], sides[0]]]) {
        let low = 0;
        for (const corner of these) {
            while (those[low]?.[0] < corner[0] - slack)
                low++;
            let at = low;
            while (those[at]?.[0] <= corner[0] + slack && !near(corner, those[at]))
                at++;
            if (!those[at] || !near(corner, those[at]))
                throw new Error(`the corner ${corner} is on one side only`);
        }
    }
    totals.elements += sides[0].length / 3;
}

async function check(model, assets) {
    const decoded = [model.name, `${model.name}.glb`].map(name => path.join(decodedFolder, name)).find(fs.existsSync);
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(decoded)));
    const fault = report.issues.messages.find(message => message.severity === 0);
    if (fault)
        throw new Error(`${fault.code} at ${fault.pointer}: ${fault.message}`);
    const compare = /\.(gltf|glb)$/.test(model.name) ? compareGltf : /\.(fbx|obj)$/.test(model.name) ? compareOther : null;
    if (!process.env.VALIDATE_ONLY)
        await compare?.(path.resolve(sourceFolder, model.source), decoded, statedErrors(assets, model), model.name);
}

const { assets } = JSON.parse(fs.readFileSync(path.join(cookedFolder, 'manifest.json')));
for (const model of assets.filter(asset => asset.type === 'model')) {
    totals.models++;
    await check(model, assets).catch(error => {
        totals.failed++;
        console.error(`${model.source}: ${error.message ?? error}`);
    });
}
console.log(JSON.stringify(totals));
process.exitCode = totals.failed > 0 || totals.models === 0 ? 1 : 0;
