"""Files that use a format's rarer features, each against its right result."""

import io
import json
import struct
import subprocess
import unittest

import numpy as np
from harness import CORPUS, PROGRAM, PROJECT, SHARED, Case, Scene, measure, validator_errors
from PIL import Image

CASES = SHARED / "cases/formats"


def places(scene, node, times, clip=0):
    index = node if isinstance(node, int) else scene.names.index(node)
    return scene.world(clip, scene.times(clip)[0] + np.array(times))[:, index, :3, 3]


def keys(scene, node, path):
    animation = scene.doc["animations"][0]
    (channel,) = (c for c in animation["channels"] if c["target"] == {"node": node, "path": path})
    return scene.accessor(animation["samplers"][channel["sampler"]]["output"])


def edited_glb(source, output, edit):
    data = source.read_bytes()
    end = 20 + struct.unpack("<I", data[12:16])[0]
    document = json.loads(data[20:end])
    edit(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4s3I4s", b"glTF", 2, len(data) - end + 20 + len(text), len(text), b"JSON")
    output.write_bytes(header + text + data[end:])
    return output


class Formats(Case):
    def refusal(self, source, name):
        result = subprocess.run([PROGRAM, "bake", source, "-o", self.folder / name], capture_output=True, text=True)
        self.assertEqual(result.returncode, 3)
        return result.stderr

    def test_fbx_curves_play_as_in_the_sdk(self):
        times = np.arange(25) / 24
        for name in ("tcb_even_plain", "repeat_seam", "old_header_tcdefinition"):
            with self.subTest(name):
                file = CASES / f"{name}.fbx"
                ours = Scene(self.bake(file, None, "--fps", 24))
                np.testing.assert_allclose(places(ours, "N", times), places(Scene(file, 24), "N", times), atol=1e-5)

    def test_the_sdk_finds_a_clip_in_which_only_y_moves(self):
        scene = Scene(self.bake(CASES / "only_y_moves.gltf", suffix=".fbx"))
        np.testing.assert_allclose(places(scene, "A", [0.5]), [[0, 0.5, 0]], atol=1e-5)

    def test_height_survives_segment_scale_compensation(self):
        file, config = CORPUS / "ufbx/maya_human_ik_7400_binary.fbx", {"source": {"height_m": 1}}
        scenes = [Scene(self.bake(file, config)), Scene(self.bake(self.bake(file, config, suffix=".fbx")))]
        a, b = (measure.Clip(s, s.world(None, np.zeros(1)), {}, 30) for s in scenes)
        self.assertLess(measure.same(a, b)["position_mm"], 0.1)

    def test_bvh_variants_move_every_joint(self):
        for name in ("root_position_only", "duplicate_names", "name_with_space", "end_site_lower", "nine_channels"):
            with self.subTest(name):
                scene = Scene(self.bake(CASES / f"{name}.bvh", {"source": {"unit": "m", "up": "y"}}))
                np.testing.assert_allclose(places(scene, 0, [0]), [[0.97, 1.09, 0.8]], atol=1e-6)
                self.assertEqual([len(keys(scene, node, "rotation")) for node in (1, 2)], [3, 3])

    def test_a_dog_capture_stays_on_the_floor(self):
        scene = Scene(self.bake(SHARED / "cases/real/dog_walk_run.bvh"))
        self.assertLess(np.ptp(places(scene, 0, scene.times(0))[:, 1]), 0.5)

    def test_collada_steps_clips_and_names(self):
        scene = Scene(self.bake(CASES / "step.dae"))
        np.testing.assert_allclose(places(scene, "A", [0.25, 0.49, 0.75])[:, 0], [0, 0, 1])
        scene = Scene(self.bake(CASES / "clip_ranges.dae"))
        self.assertEqual(scene.clips, ["Walk", "Run"])
        np.testing.assert_allclose([places(scene, "A", [0, 1], clip)[:, 0] for clip in (0, 1)], [[0, 1], [1, 5]])
        scene = Scene(self.bake(CASES / "same_names.dae"))
        self.assertEqual([places(scene, i, [1])[0, 0] for i, name in enumerate(scene.names) if name == "N"], [1, 2])

    def test_gltf_to_fbx_shows_what_gltf_shows(self):
        self.assertIn("ACME_mesh_codec", self.refusal(CASES / "required_unknown.gltf", "out.fbx"))
        scene = Scene(self.bake(CASES / "two_scenes.gltf", suffix=".fbx"))
        self.assertEqual([node["name"] for node in scene.nodes if "mesh" in node], ["A"])
        scene = Scene(self.bake(CASES / "opaque_alpha.gltf", suffix=".fbx"))
        self.assertEqual(scene.doc["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3], 1)

    def test_gltf_keeps_what_extensions_and_extras_hold(self):
        scene = Scene(self.bake(CASES / "unknown_ext_shares_times.gltf"))
        self.assertEqual(scene.accessor(scene.nodes[0]["extensions"]["ACME_x"]["times"]).ravel().tolist(), [0, 1])
        animation = Scene(self.bake(CASES / "pointer.gltf")).doc["animations"][0]
        self.assertEqual([animation[key][0]["extras"] for key in ("channels", "samplers")], [{"k": 1}] * 2)

    def test_tga_and_bmp_textures_become_png(self):
        pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 10
        for name in ("map.tga", "map.bmp"):
            Image.fromarray(pixels).save(self.folder / name)
            text = (PROJECT / "tests/fuzz/version6.fbx").read_text()
            (self.folder / "old.fbx").write_text(text.replace("map.png", name))
            scene = Scene(self.bake(self.folder / "old.fbx"))
            png = Image.open(io.BytesIO(scene.view(scene.doc["images"][0]["bufferView"])), formats=["PNG"])
            np.testing.assert_array_equal(np.array(png), pixels)

    def test_an_expression_is_no_position(self):
        for config in ({"layers": [{"type": "mirror"}]}, {"source": {"height_m": 1}}, {"output": {"meshes": False}}):
            scene = Scene(self.bake(CASES / "expr.vrma", config, suffix=".vrma"))
            node = scene.doc["extensions"]["VRMC_vrm_animation"]["expressions"]["preset"]["happy"]["node"]
            weights = keys(scene, node, "translation")[:, 0]
            self.assertEqual((weights.max(), weights.min() >= 0), (1, True))

    def test_any_humanoid_gives_a_vrm_animation(self):
        source = PROJECT / "samples/tall.glb"
        output = self.bake(source, None, "--clip", "walk", suffix=".vrma")
        self.assertEqual(validator_errors(output), set())
        scene, walk = Scene(output), Scene(source)
        bones = scene.doc["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
        rest = scene.world(None, np.zeros(1))[0, :, :3, 3]
        arm = rest[bones["leftHand"]["node"]] - rest[bones["leftUpperArm"]["node"]]
        np.testing.assert_allclose(arm / np.linalg.norm(arm), [1, 0, 0], atol=1e-6)
        for bone, joint in (("leftHand", "LeftHand"), ("rightFoot", "RightFoot"), ("head", "Head")):
            times = [0, 0.3, 0.7]
            expected = places(walk, joint, times, "walk")
            np.testing.assert_allclose(places(scene, bones[bone]["node"], times), expected, atol=0.01)
        self.assertIn("VRM character", self.refusal(source, "out.vrm"))

    def test_expressions_and_gaze_are_carried_onto_a_vrm(self):
        def make_vrm(document):
            mesh = next(i for i, node in enumerate(document["nodes"]) if "mesh" in node)
            for primitive in document["meshes"][document["nodes"][mesh]["mesh"]]["primitives"]:
                primitive["targets"] = [{"POSITION": primitive["attributes"]["POSITION"]}]
            eye = next(i for i, node in enumerate(document["nodes"]) if node.get("name") == "LeftEye")
            happy = {"morphTargetBinds": [{"node": mesh, "index": 0, "weight": 0.5}]}
            vrm = {"humanoid": {"humanBones": {"leftEye": {"node": eye}}}, "expressions": {"preset": {"happy": happy}}}
            document["extensions"], self.nodes = {"VRMC_vrm": vrm}, (mesh, eye)

        target = edited_glb(PROJECT / "samples/tall.glb", self.folder / "avatar.vrm", make_vrm)
        scene = Scene(self.bake(CORPUS / "vrm/three_vrm_test.vrma", None, "--target", target))
        self.assertAlmostEqual(keys(scene, self.nodes[0], "weights").max(), 0.5, places=5)
        # The gaze swings by 90 degrees, which the default range map makes 10.
        turns = keys(scene, self.nodes[1], "rotation")
        self.assertAlmostEqual(np.degrees(2 * np.arccos(abs(turns @ turns[0]).min())), 10, delta=0.1)


if __name__ == "__main__":
    unittest.main()
