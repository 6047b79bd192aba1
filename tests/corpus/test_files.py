"""Every corpus file, in each direction."""

import shutil
import subprocess
import unittest

import numpy as np
from harness import CORPUS, SHARED, Case, Scene, corpus_files, measure, skip_unless, validator_errors

skip_unless(shutil.which("gltfpack"), "gltfpack is not installed; scripts/test installs it")


def comparable(scene, clip):
    """FBX2glTF turns a camera's or light's node to suit glTF's, and rigbake carries neither, so those are left out.
    So are the nodes in which a VRM animation keeps its expressions and gaze, which are not poses."""
    vrm = scene.doc.get("extensions", {}).get("VRMC_vrm_animation", {})
    curves = [entry["node"] for kind in vrm.get("expressions", {}).values() for entry in kind.values()]
    for i in curves + ([vrm["lookAt"]["node"]] if "lookAt" in vrm else []):
        scene.names[i] = ""
    for i, node in enumerate(scene.nodes):
        if "camera" in node or "KHR_lights_punctual" in node.get("extensions", {}) or not scene.names[i]:
            scene.names[i] = f"left out {id(scene)} {i}"
    if clip is None:
        return measure.Clip(scene, scene.world(None, np.zeros(1)), {}, 30)
    return measure.Clip(scene, scene.world(clip[0], scene.times(clip[0])[0] + clip[1]), {}, 30)


def depth_first_numbers(scene):
    """For each node, its place in the order in which rigbake lists them."""
    children = {child for node in scene.nodes for child in node.get("children", [])}
    order, pending = [], [i for i in range(len(scene.nodes)) if i not in children]
    while pending:
        order.append(pending.pop(0))
        pending[:0] = sorted(scene.nodes[order[-1]].get("children", []))
    return [order.index(i) for i in range(len(scene.nodes))]


def has_skin(scene):
    return any("skin" in node and "mesh" in node for node in scene.nodes)


def fixed_bytes(scene):
    """Every mesh attribute and embedded image."""
    primitives = [p for mesh in scene.doc.get("meshes", []) for p in mesh["primitives"]]
    accessors = [
        i for p in primitives for i in (*p["attributes"].values(), *([p["indices"]] if "indices" in p else []))
    ]
    images = [scene.view(image["bufferView"]) for image in scene.doc.get("images", []) if "bufferView" in image]
    return [scene.accessor(i).tobytes() for i in accessors], images


class Files(Case):
    def assert_same(self, ours, other, with_skin=True):
        """At the frames that `ours` shares with FBX2glTF's sampling. Limits are for a character 1.8 m tall."""
        scene = Scene(ours)
        index = len(scene.clips) - 1
        rate = scene.key_rate(index) if scene.clips else 30
        fps = 24 if round(rate) == 24 else 30
        theirs = Scene(other, fps)
        times = scene.times(index, fps) - scene.times(index)[0] if scene.clips else None
        if scene.clips and abs(rate / fps - round(rate / fps)) > 1e-4:
            times = times[:1]
        name = scene.clips[index] if scene.clips else None
        if name and theirs.clips and other.suffix == ".fbx":
            times = times[times < np.ptp(theirs.times(name, fps)) + 1e-4]
        a = comparable(scene, (index, times) if scene.clips else None)
        # FBX2glTF leaves out a take in which nothing moves.
        b = comparable(theirs, (name or index, times) if theirs.clips else None)
        b.world = np.broadcast_to(b.world, (len(a.world), *b.world.shape[1:])).copy()
        if not set(a.scene.names) & set(b.scene.names):
            # FBX gives a node that has no name the name of its index.
            a.scene.names[:] = [f"node_{i}" for i in depth_first_numbers(scene)]
            if other.suffix != ".fbx":
                b.scene.names[:] = a.scene.names
        result = measure.same(a, b)
        rest = scene.world(None, np.zeros(1))[0]
        size = max(1, np.ptp(np.r_[rest[:, 1, 3], scene.skinned_vertices(rest)[:, 1]]) / 1.8)
        self.assertLess(result["position_mm"], 0.1 * size)
        self.assertLess(result["rotation_deg"], 0.05)
        # FBX2glTF keeps four weights a vertex.
        many_weights = any("JOINTS_1" in p["attributes"] for m in scene.doc.get("meshes", []) for p in m["primitives"])
        self.assertEqual(has_skin(scene), has_skin(theirs))
        if with_skin and has_skin(scene) and not (many_weights and scene.clips):
            self.assertLess(result["skin_mm"], size)

    def test_every_file_in_each_direction(self):
        for file, _ in corpus_files():
            with self.subTest(file=file.name):
                glb = self.bake(file)
                is_gltf = file.suffix in (".glb", ".gltf", ".vrma")
                known_errors = validator_errors(file) if is_gltf else set()
                self.assertLessEqual(validator_errors(glb), known_errors)
                if file.suffix != ".bvh":
                    self.assert_same(glb, file)
                # Weights that do not sum to one are measured as they are in glTF, but normalised in FBX.
                self.assert_same(
                    glb, self.bake(file, suffix=".fbx"), "ACCESSOR_WEIGHTS_NON_NORMALIZED" not in known_errors
                )

    def test_version6_keeps_meshes_and_skins(self):
        sausages = (SHARED / "fbx-conformance/version6").glob("maya_game_sausage_*.fbx")
        for file in (CORPUS / "ufbx/maya_human_ik_6100_ascii.fbx", *sorted(sausages)):
            with self.subTest(file=file.name):
                glb = self.bake(file)
                self.assert_same(glb, file)
                self.assert_same(glb, self.bake(file, suffix=".fbx"))

    def test_gltf_keeps_all_but_its_animation(self):
        for file in (f for f, _ in corpus_files() if f.suffix in (".glb", ".gltf", ".vrma")):
            with self.subTest(file=file.name):
                output = self.bake(file, suffix=".gltf")
                before, after = Scene(file), Scene(output)
                self.assertLessEqual(validator_errors(output), validator_errors(file))
                self.assertEqual(fixed_bytes(before), fixed_bytes(after))
                self.assertEqual(before.clips, after.clips)
                for key in ("materials", "textures", "samplers", "scenes", "extensions", "extras", "asset"):
                    self.assertEqual(before.doc.get(key), after.doc.get(key))
                once = self.bake(file)
                self.assertLessEqual(self.bake(once).stat().st_size, once.stat().st_size)

    def test_a_retargeted_and_reduced_clip_with_an_added_root_opens_elsewhere(self):
        config = {"layers": [{"type": "foot_roll"}, {"type": "root_motion"}]}
        for target in ("ozz-pab/arnaud.fbx", "rocketbox/male_adult_17.fbx", "mesh2motion/human_kenney.glb"):
            with self.subTest(target):
                arguments = (CORPUS / "ozz-pab/walk.fbx", config, "--target", CORPUS / target)
                self.assert_same(self.bake(*arguments), self.bake(*arguments, suffix=".fbx"))
                reduced = self.bake(arguments[0], {**config, "output": {"tolerance_mm": 1}}, *arguments[2:])
                self.assertEqual(validator_errors(reduced), set())

    def test_meshopt_compressed_animation(self):
        source = CORPUS / "kaykit/knight.glb"
        plain, packed = self.folder / "plain.glb", self.folder / "packed.glb"
        subprocess.run(["gltfpack", "-kn", "-i", source, "-o", plain], check=True)
        subprocess.run(["gltfpack", "-kn", "-cc", "-i", source, "-o", packed], check=True)
        self.assertLessEqual(validator_errors(self.bake(packed)), validator_errors(packed))
        unpacked = Scene(self.bake(packed, {"output": {"meshes": False}}))
        clip = ("Walking_A", np.arange(30) / 30)
        # The two differ by gltfpack's own quantisation.
        self.assertLess(measure.same(comparable(unpacked, clip), comparable(Scene(plain), clip))["position_mm"], 3)
        # Its compressed meshes pass through the rewrite, and still decode.
        self.assertLess(
            measure.same(*(comparable(Scene(self.bake(f, suffix=".fbx")), clip) for f in (self.bake(packed), plain)))[
                "skin_mm"
            ],
            3,
        )


if __name__ == "__main__":
    unittest.main()
