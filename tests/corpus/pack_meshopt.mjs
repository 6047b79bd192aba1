// pack_meshopt.mjs NODE_MODULES FOLDER
// Writes one mesh with each version and level of meshoptimizer's encoder, and again as its own decoder unpacks that.

import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, folder] = process.argv.slice(2);
const { MeshoptEncoder, MeshoptDecoder } = await import(pathToFileURL(`${modules}/meshoptimizer/index.js`).href);
await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);

const COUNT = 999;
const numbers = (width, value) => Float32Array.from({ length: COUNT * width }, (_, i) => value(Math.floor(i / width), i % width));
const bytesOf = (array) => new Uint8Array(array.buffer);
// Smooth, noisy and stepped numbers lead the encoder to each of its kinds of delta and widths of group.
const positions = numbers(3, (i, c) => [Math.sin(i / 40), Math.sin(i * i), 1 + ((i * 37) % 64) / 2 ** 13][c]);
const uvs = Uint16Array.from(numbers(2, (i, c) => (c === 0 ? i * 61 : (i >> 5) * 300 + (i % 7 === 0))));
const colours = numbers(4, (i, c) => 0.5 + 0.5 * Math.sin(i / (10 + 9 * c)));

function attributes(colourBytes) {
  const filtered = MeshoptEncoder.encodeFilterColor(colours, COUNT, colourBytes, colourBytes === 4 ? 8 : 16);
  return [
    { name: "POSITION", data: bytesOf(positions), stride: 12, type: "VEC3", componentType: 5126 },
    { name: "TEXCOORD_0", data: bytesOf(uvs), stride: 4, type: "VEC2", componentType: 5123 },
    { name: "COLOR_0", data: filtered, stride: colourBytes, type: "VEC4", componentType: colourBytes === 4 ? 5121 : 5123, filter: "COLOR" },
  ];
}

function write(file, list, version, level, isPacked) {
  const json = { asset: { version: "2.0" }, nodes: [{ mesh: 0 }], buffers: [], bufferViews: [], accessors: [] };
  json.meshes = [{ primitives: [{ attributes: Object.fromEntries(list.map(({ name }, i) => [name, i])) }] }];
  for (const [i, { data, stride, type, componentType, filter }] of list.entries()) {
    const packed = MeshoptEncoder.encodeVertexBufferLevel(data, COUNT, stride, level, version);
    const plain = new Uint8Array(COUNT * stride);
    MeshoptDecoder.decodeGltfBuffer(plain, COUNT, stride, packed, "ATTRIBUTES", filter);
    const stored = Buffer.from(isPacked ? packed : plain);
    json.buffers.push({ byteLength: stored.length, uri: `data:;base64,${stored.toString("base64")}` });
    const span = { buffer: i, byteLength: stored.length };
    const extensions = { KHR_meshopt_compression: { ...span, byteStride: stride, count: COUNT, mode: "ATTRIBUTES", filter } };
    json.bufferViews.push(isPacked ? { ...span, extensions } : span);
    json.accessors.push({ bufferView: i, count: COUNT, type, componentType, normalized: componentType !== 5126 });
  }
  fs.writeFileSync(file, JSON.stringify(json));
  return file;
}

for (const [version, level, colourBytes] of [[0, 2, 4], [1, 0, 4], [1, 2, 8], [1, 3, 4]]) {
  const [packed, plain] = [true, false].map((isPacked) =>
    write(`${folder}/${version}_${level}_${isPacked}.gltf`, attributes(colourBytes), version, level, isPacked),
  );
  console.log("RESULT", JSON.stringify({ packed, plain }));
}
