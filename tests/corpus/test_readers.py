"""What rigbake writes, as players and engines read it; and what packers write, as rigbake reads it."""

import json
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from harness import CORPUS, PROGRAM, PROJECT, SHARED, TOOLS, Case, Scene
from test_recipes import Fbx

HERE = Path(__file__).parent
CASES = SHARED / "cases/files"
TALL = PROJECT / "samples/tall.glb"
FRAME = 12
UNREAL = {"layers": [{"type": "root_motion"}], "output": {"engine": "unreal"}}
GODOT_PRESET = """[preset.0]
name="pack"
platform="Linux/X11"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
patch_list=PoolStringArray()
"""


def world_positions(scene, clip, seconds):
    """Of joints that share a name, the first's."""
    places = scene.world(clip, scene.times(clip)[:1] + seconds)[0, :, :3, 3]
    return dict(reversed(list(zip(scene.names, places))))


def corner_values(scene, attribute):
    """An attribute at each corner of each triangle, however the vertices are shared."""
    values = []
    for primitive in (primitive for mesh in scene.doc["meshes"] for primitive in mesh["primitives"]):
        corners = scene.accessor(primitive["indices"]).ravel().astype(int)
        values.append(scene.accessor(primitive["attributes"][attribute])[corners])
    return np.concatenate(values)


class Readers(Case):
    def run_tool(self, *command):
        # Debian's Blender must find Debian's Python, not another one on the path.
        alone = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        command = [shutil.which(command[0]), *map(str, command[1:])]
        return subprocess.run(command, capture_output=True, text=True, env=alone, cwd=self.folder, timeout=120)

    def results_of(self, *command):
        """The JSON on each line that the tool starts with RESULT."""
        run = self.run_tool(*command)
        results = [json.loads(line[7:]) for line in run.stdout.splitlines() if line.startswith("RESULT ")]
        self.assertTrue(results, run.stdout[-2000:] + run.stderr[-2000:])
        return results

    def bvh_pairs(self):
        """Each BVH, with the same bake as a GLB."""
        bakes = [
            (PROJECT / "samples/stocky.glb", "walk", {"layers": [{"type": "root_motion"}]}),
            (CORPUS / "mesh2motion/horse_animations.glb", "Walk", {}),
            (CORPUS / "kaykit/knight.glb", "Running_A", {}),
            (SHARED / "cases/rigs/two_characters.glb", "*walk*", {}),
        ]
        return [
            [self.bake(file, config, "--clip", clip, "--fps", 30, suffix=suffix) for suffix in (".bvh", ".glb")]
            for file, clip, config in bakes
        ]

    def assert_same_joints(self, positions, glb):
        scene = Scene(glb)
        wanted = world_positions(scene, 0, FRAME / 30)
        shared = [name for name in wanted if name in positions]
        self.assertGreater(len(shared), 20)
        np.testing.assert_allclose([positions[name] for name in shared], [wanted[name] for name in shared], atol=2e-4)

    def test_three_plays_bvh(self):
        pairs = self.bvh_pairs()
        results = self.results_of("node", HERE / "play_in_three.mjs", TOOLS, FRAME / 30, *[bvh for bvh, _ in pairs])
        for (_, glb), result in zip(pairs, results, strict=True):
            self.assert_same_joints(result, glb)

    @unittest.skipUnless(shutil.which("blender"), "Blender is not installed")
    def test_blender_plays_bvh(self):
        pairs = self.bvh_pairs()
        script = ["--background", "--factory-startup", "--python", HERE / "blender_bvh.py", "--", FRAME]
        results = self.results_of("blender", *script, *[bvh for bvh, _ in pairs])
        for (_, glb), result in zip(pairs, results, strict=True):
            self.assert_same_joints(result, glb)

    def test_rigbake_reads_its_own_bvh(self):
        pairs = self.bvh_pairs()
        for bvh, glb in pairs:
            self.assert_same_joints(world_positions(Scene(self.bake(bvh)), 0, FRAME / 30), glb)
        self.assertEqual(json.loads(self.run_program("inspect", pairs[1][0], "--json"))["body"], "quadruped")

    def test_three_vrm_plays_the_travel(self):
        source = self.bake(TALL, None, "--clip", "walk", suffix=".vrma")
        rooted = self.bake(source, {"layers": [{"type": "root_motion"}]}, suffix=".vrma")
        before, after = self.results_of("node", HERE / "play_in_three.mjs", TOOLS, 2, source, rooted)
        self.assertGreater(before["hips"][2], 1.7)
        np.testing.assert_allclose(after["hips"], before["hips"], atol=1e-4)

    @unittest.skipUnless(shutil.which("godot3-server"), "Godot is not installed")
    def test_godot_loops_without_holding_a_frame(self):
        baked = self.bake(CASES / "frame_one.glb", {"output": {"engine": "godot"}})
        durations = {clip["name"]: clip["duration"] for clip in self.report["clips"]}
        project = self.folder / "game"
        project.mkdir()
        shutil.copyfile(baked, project / "hero.glb")
        shutil.copyfile(HERE / "godot_clips.gd", project / "clips.gd")
        (project / "project.godot").write_text("config_version=4\n")
        (project / "export_presets.cfg").write_text(GODOT_PRESET)
        # Exporting is the one way to have this version import its files and then quit.
        self.run_tool("godot3-server", "--path", project, "--export-pack", "pack", "game.pck")
        (clips,) = self.results_of("godot3-server", "--path", project, "--script", "clips.gd")
        self.assertEqual(sorted(clips), ["idle-loop", "run-loop", "walk-loop"])
        for name, clip in clips.items():
            self.assertTrue(clip["loops"], name)
            self.assertAlmostEqual(clip["length"], durations[name], delta=1e-3)

    def test_unreal_finds_its_skeleton_and_the_root_motion(self):
        def parents(file):
            fbx = Fbx(file)
            models = {key: values[1] for key, (kind, values, _) in fbx.objects.items() if kind == "Model"}
            links = [link for link in fbx.links if link[0] in models and (link[1] in models or link[1] == 0)]
            return {models[link[0]]: models.get(link[1]) for link in links}

        named = self.bake(TALL, UNREAL, "--clip", "walk", "--target", CASES / "named_root.gltf", suffix=".fbx")
        self.assertEqual([name for name, parent in parents(named).items() if parent is None], ["CC_Base_BoneRoot"])
        grouped = self.bake(CASES / "armature.glb", UNREAL, "--clip", "walk", suffix=".fbx")
        self.assertEqual([parents(grouped)[name] for name in ("Hips", "root")], ["root", None])
        self.assertGreater(world_positions(Scene(grouped), 0, 2)["root"][2], 1.7)

    def test_a_packed_model_keeps_its_uvs(self):
        uvs = [
            corner_values(Scene(self.bake(CASES / name, suffix=".fbx")), "TEXCOORD_0")
            for name in ("packed.glb", "textured.glb")
        ]
        for measure in (np.min, np.max, np.mean):
            np.testing.assert_allclose(measure(uvs[0], axis=0), measure(uvs[1], axis=0), atol=0.005)

    def test_morph_names_on_a_primitive_are_driven(self):
        scene = Scene(self.bake(CASES / "names_on_mesh.glb", None, "--target", CASES / "names_on_primitive.glb"))
        self.assertIn("weights", [channel["target"]["path"] for channel in scene.doc["animations"][0]["channels"]])

    def test_meshopt_data_decodes_as_in_meshoptimizer(self):
        unpacked = self.bake(CASES / "khr.glb", None, "--clip", "walk", suffix=".fbx")
        toes = [world_positions(Scene(file), 0, 1)["LeftToeBase"] for file in (TALL, unpacked)]
        np.testing.assert_allclose(toes[1], toes[0], atol=0.001)
        for result in self.results_of("node", HERE / "pack_meshopt.mjs", TOOLS, self.folder):
            packed, plain = (self.bake(result[kind], suffix=".fbx") for kind in ("packed", "plain"))
            self.assertTrue(packed.read_bytes() == plain.read_bytes(), result)

    def test_files_past_a_limit_are_refused_at_once(self):
        for command, name in (("check", "huge_vertex.glb"), ("inspect", "too_many_poses.glb")):
            start = time.monotonic()
            run = subprocess.run([PROGRAM, command, CASES / name], capture_output=True, text=True, timeout=60)
            self.assertEqual(run.returncode, 3)
            self.assertIn("the limit of", run.stderr)
            self.assertLess(time.monotonic() - start, 10)


if __name__ == "__main__":
    unittest.main()
