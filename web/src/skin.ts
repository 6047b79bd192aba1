// A character's meshes, as three.js objects that follow a list of world matrices.

import * as THREE from "three";
import { bytesOf, floatsOf, type FigureData, type MeshData } from "./data";

/** 0 where a surface faces the eye, and 1 along its outline. */
const RIM = "pow(1.0 - abs(dot(normalize(vViewPosition), normal)), 2.0)";

/**
 * Lifts black, and lights the outline, so that a dark character keeps its shape. Paints red whatever is behind the
 * plane, which holds a normal and a constant in the stage's space.
 */
function shadeSkin(material: THREE.Material, plane: THREE.Vector4): void {
  material.onBeforeCompile = (shader) => {
    shader.uniforms.ground = { value: plane };
    shader.vertexShader = `uniform vec4 ground;\nvarying float above;\n${shader.vertexShader}`.replace(
      "#include <project_vertex>",
      "$&\nabove = dot(ground, modelMatrix * vec4(transformed, 1.0));",
    );
    shader.fragmentShader = `varying float above;\n${shader.fragmentShader}`
      .replace("#include <map_fragment>", "$&\ndiffuseColor.rgb = mix(vec3(0.13), vec3(0.9), diffuseColor.rgb);")
      .replace(
        "#include <dithering_fragment>",
        `$&\ngl_FragColor.rgb = mix(gl_FragColor.rgb, vec3(0.9), 0.45 * ${RIM});
        if (above < -0.002) gl_FragColor.rgb = vec3(1.0, 0.1, 0.1);`,
      );
  };
}

export function makeClay(ground: THREE.Vector4): THREE.Material {
  const material = new THREE.MeshLambertMaterial({ color: "#0a5fe0", side: THREE.DoubleSide });
  shadeSkin(material, ground);
  return material;
}

/** Drawn over all else, and mostly along its outline. */
export function makeGhost(colour: string): THREE.Material {
  const look = { color: "#000000", emissive: colour, transparent: true, depthTest: false, depthWrite: false };
  const material = new THREE.MeshLambertMaterial(look);
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <dithering_fragment>",
      `$&\ngl_FragColor.a = min(0.05 + 1.6 * ${RIM}, 1.0);`,
    );
  };
  return material;
}

function makeMaterials(data: FigureData, onLoad: () => void): THREE.MeshLambertMaterial[] {
  const materials = [...data.materials, { colour: [0.6, 0.62, 0.66], image: -1 }].map(({ colour, image }) => {
    // A material that lost its texture is often white, and shows no shape.
    const shown = image < 0 ? colour.map((value) => 0.75 * value) : colour;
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

function makeMorphs(mesh: MeshData): THREE.BufferAttribute[] {
  const length = floatsOf(mesh.positions).length;
  return mesh.morphs.map(({ vertices, offsets }) => {
    const [all, moved] = [new Float32Array(length), floatsOf(offsets)];
    new Uint32Array(bytesOf(vertices)).forEach((vertex, i) => all.set(moved.subarray(3 * i, 3 * i + 3), 3 * vertex));
    return new THREE.BufferAttribute(all, 3);
  });
}

function makeGeometry(mesh: MeshData, corners: string, morphs: THREE.BufferAttribute[]): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry();
  if (morphs.length > 0) Object.assign(geometry, { morphAttributes: { position: morphs }, morphTargetsRelative: true });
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

export interface SkinPart {
  object: THREE.Mesh;
  mesh: MeshData;
}

/** What is under `ground` is marked. */
export function makeSkin(
  data: FigureData,
  worlds: THREE.Matrix4[],
  ground: THREE.Vector4,
  onLoad: () => void,
): SkinPart[] {
  const materials = makeMaterials(data, onLoad);
  for (const material of materials) shadeSkin(material, ground);
  return data.meshes.flatMap((mesh) => {
    const morphs = makeMorphs(mesh);
    return mesh.parts.map(({ material, corners }) => {
      const geometry = makeGeometry(mesh, corners, morphs);
      const look = materials[material] ?? materials[materials.length - 1];
      const object = mesh.indices ? new THREE.SkinnedMesh(geometry, look) : new THREE.Mesh(geometry, look);
      if (object instanceof THREE.SkinnedMesh) {
        object.bind(makeSkeleton(mesh, worlds), new THREE.Matrix4());
        object.boundingSphere = new THREE.Sphere();
      } else {
        object.matrix = worlds[mesh.joint];
      }
      Object.assign(object, { matrixAutoUpdate: false, frustumCulled: false, castShadow: true });
      return { object, mesh };
    });
  });
}
