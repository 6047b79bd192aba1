// A character's meshes, as three.js objects that follow a list of world matrices.

import * as THREE from "three";
import { bytesOf, floatsOf, type FigureData, type MeshData } from "./data";

function makeMaterials(data: FigureData, onLoad: () => void): THREE.MeshLambertMaterial[] {
  const materials = [...data.materials, { colour: [0.6, 0.62, 0.66], image: -1 }].map(({ colour, image }) => {
    // A material that lost its texture is often black or white, and shows no shape.
    const shown = image < 0 ? colour.map((value) => 0.06 + 0.66 * value) : colour;
    return new THREE.MeshLambertMaterial({ color: new THREE.Color().fromArray(shown), side: THREE.DoubleSide });
  });
  for (const [index, file] of Object.entries(data.images)) {
    const use = (bitmap: ImageBitmap): void => {
      const map = new THREE.Texture(bitmap, undefined, THREE.RepeatWrapping, THREE.RepeatWrapping);
      Object.assign(map, { colorSpace: THREE.SRGBColorSpace, flipY: false, needsUpdate: true });
      data.materials.forEach(({ image }, m) => {
        if (image === Number(index)) Object.assign(materials[m], { map, needsUpdate: true });
      });
      onLoad();
    };
    // A damaged image leaves the material's plain colour.
    createImageBitmap(new Blob([bytesOf(file)])).then(use, onLoad);
  }
  return materials;
}

function makeGeometry(mesh: MeshData, corners: string): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry();
  geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(bytesOf(corners)), 1));
  const attributes = [
    ["position", mesh.positions, 3],
    ["normal", mesh.normals, 3],
    ["uv", mesh.uvs, 2],
    ["skinWeight", mesh.weights, 4],
  ] as const;
  for (const [name, packed, width] of attributes) {
    if (packed) geometry.setAttribute(name, new THREE.BufferAttribute(floatsOf(packed), width));
  }
  if (mesh.indices)
    geometry.setAttribute("skinIndex", new THREE.BufferAttribute(new Uint16Array(bytesOf(mesh.indices)), 4));
  if (!mesh.normals) geometry.computeVertexNormals();
  // Only used to sort meshes, and costly to find for a skinned one.
  geometry.boundingSphere = new THREE.Sphere();
  return geometry;
}

function makeSkeleton(mesh: MeshData, worlds: THREE.Matrix4[]): THREE.Skeleton {
  const binds = floatsOf(mesh.binds);
  const column = (index: number): THREE.Vector3 => new THREE.Vector3().fromArray(binds, 3 * index);
  return new THREE.Skeleton(
    mesh.bones.map((joint) => Object.assign(new THREE.Bone(), { matrixWorld: worlds[joint] })),
    mesh.bones.map((_, b) =>
      new THREE.Matrix4().makeBasis(column(4 * b), column(4 * b + 1), column(4 * b + 2)).setPosition(column(4 * b + 3)),
    ),
  );
}

export function makeSkin(data: FigureData, worlds: THREE.Matrix4[], onLoad: () => void): THREE.Mesh[] {
  const materials = makeMaterials(data, onLoad);
  return data.meshes.flatMap((mesh) =>
    mesh.parts.map(({ material, corners }) => {
      const geometry = makeGeometry(mesh, corners);
      const look = materials[material] ?? materials[materials.length - 1];
      const object = mesh.indices ? new THREE.SkinnedMesh(geometry, look) : new THREE.Mesh(geometry, look);
      if (object instanceof THREE.SkinnedMesh) {
        object.bind(makeSkeleton(mesh, worlds), new THREE.Matrix4());
        object.boundingSphere = new THREE.Sphere();
      } else {
        object.matrix = worlds[mesh.joint];
      }
      return Object.assign(object, { matrixAutoUpdate: false, frustumCulled: false, castShadow: true });
    }),
  );
}
