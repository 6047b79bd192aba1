"""The manual's recipes on real files, judged by each engine's rules and in other programs' loaders."""

import json
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

import numpy
from harness import CORPUS, PROJECT, TOOLS, Scene, recipe, run_script, validator_errors

FBX_TICKS = 46186158000
LIBRARY = {
    "07_01_walk.fbx": "cmu-fbx/07_01_walk.fbx",
    "fair jumping (1).bvh": "animated-drawings/fair_jumping.bvh",
    "walk.fbx": "ozz-pab/walk.fbx",
}
FOOT = "foot_l"


def fbx_records(data, at=27, end=None):
    """A binary FBX's records as (name, values, children), read with none of the product's code."""
    head = struct.Struct("<QQQB" if struct.unpack_from("<I", data, 23)[0] >= 7500 else "<IIIB")
    records = []
    while at != end:
        record_end, count, _, length = head.unpack_from(data, at)
        if record_end == 0:
            break
        at += head.size + length
        name, values = data[at - length : at].decode(), []
        for _ in range(count):
            kind, at = chr(data[at]), at + 1
            if kind in "SR":
                size = 4 + struct.unpack_from("<I", data, at)[0]
                values.append(data[at + 4 : at + size].split(b"\0")[0].decode("latin-1"))
            elif kind.islower():
                _, deflated, stored = struct.unpack_from("<III", data, at)
                size, raw = 12 + stored, data[at + 12 : at + 12 + stored]
                dtype = {"f": "<f4", "d": "<f8", "l": "<i8", "i": "<i4", "b": "u1"}[kind]
                values.append(numpy.frombuffer(zlib.decompress(raw) if deflated else raw, dtype))
            else:
                code = "<" + {"Y": "h", "C": "b", "I": "i", "F": "f", "D": "d", "L": "q"}[kind]
                size = struct.calcsize(code)
                values.append(struct.unpack_from(code, data, at)[0])
            at += size
        records.append((name, values, fbx_records(data, at, record_end)))
        at = record_end
    return records


class Fbx:
    def __init__(self, path):
        sections = {name: children for name, _, children in fbx_records(path.read_bytes())}
        self.objects = {values[0]: (name, values, children) for name, values, children in sections["Objects"]}
        self.links = [values[1:] for _, values, _ in sections["Connections"]]
        takes = [children for name, _, children in sections["Takes"] if name == "Take"]
        self.ranges = [numpy.array(v) / FBX_TICKS for take in takes for name, v, _ in take if name == "LocalTime"]
        self.bones = {key: v[1] for key, (name, v, _) in self.objects.items() if name == "Model" and v[2] == "LimbNode"}

    def top_bones(self):
        below = {link[0] for link in self.links if link[1] in self.bones}
        return {name: key for key, name in self.bones.items() if key not in below}

    def curve(self, model, name):
        (node,) = [link[0] for link in self.links if link[1:] == [model, name]]
        (curve,) = [link[0] for link in self.links if link[1] == node]
        return next(values[0] for record, values, _ in self.objects[curve][2] if record == "KeyValueFloat")


class Recipes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.out = cls.folder / "out"
        shutil.copytree(PROJECT / "configs", cls.folder / "configs")
        (cls.folder / "mixamo").mkdir()
        for name, file in LIBRARY.items():
            shutil.copyfile(CORPUS / file, cls.folder / "mixamo" / name)
        shutil.copyfile(CORPUS / "mesh2motion/human_male.glb", cls.folder / "hero.glb")
        headings = ("A Mixamo library onto your character", "Cleaning up capture", "Clips for an engine")
        script = "".join(recipe(heading) for heading in headings)
        # The lines that put samples in place give way to real files. Pages have tests of their own.
        script = re.sub(r"^.*cp samples/.*\n| --preview", "", script, flags=re.MULTILINE)
        script = script.replace("mixamo/tall.glb", "mixamo/walk.fbx").replace("take.glb", "mixamo/07_01_walk.fbx")
        run_script(script, cls.folder)

    def names(self, folder):
        return sorted(file.name for file in (self.out / folder).glob("[!.]*"))

    def assert_on_frames(self, seconds):
        numpy.testing.assert_allclose(numpy.asarray(seconds) * 30, numpy.round(numpy.asarray(seconds) * 30), atol=1e-3)

    def test_the_library_and_the_capture(self):
        self.assertEqual(len(self.names("hero")), 3)
        self.assertEqual(len(Scene(self.out / "hero.glb").clips), 3)
        quality = json.loads((self.out / "report.json").read_text())["files"][0]["clips"][0]["quality"]
        self.assertLess(quality["after"]["slide_cm_s"], min(1, quality["before"]["slide_cm_s"]))

    def test_unreal_gets_one_root_whole_frames_and_curves(self):
        self.assertEqual(self.names("unreal"), ["A_07_01_walk.fbx", "A_fair_jumping__1_.fbx", "A_walk.fbx"])
        for file in (self.out / "unreal").glob("*.fbx"):
            fbx = Fbx(file)
            self.assertEqual(list(fbx.top_bones()), ["root"])
            self.assertEqual(len(fbx.ranges), 1)
            self.assert_on_frames(fbx.ranges)
        fbx, scene = Fbx(self.out / "unreal/A_07_01_walk.fbx"), Scene(self.out / "unreal/A_07_01_walk.fbx")
        root, world = fbx.top_bones()["root"], scene.world(0, scene.times(0, 30))[1:]
        path = world[:, scene.names.index("root"), :3, 3]
        travel_cm = 100 * numpy.linalg.norm(path[-1] - path[0])
        self.assertAlmostEqual(fbx.curve(root, "distance")[-1] / travel_cm, 1, delta=0.02)
        self.assertAlmostEqual(fbx.curve(root, "speed").mean() * (len(path) - 1) / 30 / travel_cm, 1, delta=0.05)
        down = fbx.curve(root, "left_foot_contact")[1 : len(world)] > 0.5
        speed = 30 * numpy.linalg.norm(numpy.diff(world[:, scene.names.index("ball_l"), :3, 3], axis=0), axis=1)
        self.assertLess(numpy.median(speed[down]), 0.1)
        self.assertGreater(numpy.median(speed[~down]), 1)

    def test_unity_gets_the_models_name_and_no_mesh(self):
        motions = ["07_01_walk", "07_01_walk_mirrored", "fair jumping (1)", "walk", "walk_mirrored"]
        self.assertEqual(self.names("unity"), sorted(f"hero@{motion}.fbx" for motion in motions))
        for file in (self.out / "unity").glob("*.fbx"):
            fbx = Fbx(file)
            self.assert_on_frames(fbx.ranges)
            self.assertNotIn("Geometry", [name for name, _, _ in fbx.objects.values()])

    def test_godot_loops_only_the_cycle(self):
        scene = Scene(self.out / "godot/hero.glb")
        self.assertEqual(list(scene.clips), ["07_01_walk", "fair jumping (1)", "walk-loop"])
        self.assertEqual(validator_errors(self.out / "godot/hero.glb"), set())

    def test_three_and_babylon_play_the_same_poses(self):
        files = [self.out / "godot/hero.glb", self.out / "unreal/A_07_01_walk.fbx", self.out / "unity/hero@walk.fbx"]
        command = ["node", Path(__file__).with_name("load_in_clients.mjs"), TOOLS, FOOT, "0.5", *files]
        run = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr[-2000:])
        results = json.loads(run.stdout.splitlines()[-1])
        self.assertEqual([result["client"] for result in results], ["three.js", "Babylon.js", "three.js", "three.js"])
        for result in results:
            scene = Scene(result["file"])
            expected = scene.world(0, numpy.array([0.5]))[0, scene.names.index(FOOT), :3, 3]
            numpy.testing.assert_allclose(result["position"], expected, atol=0.001, err_msg=str(result["file"]))
            self.assertEqual(len(result["clips"]), len(scene.clips))
            self.assert_on_frames([clip["duration"] for clip in result["clips"]])
        steps = results[0]["clips"][0]["extras"]["footsteps"]
        self.assertGreater(len(steps), 3)
        self.assertTrue(all(a["foot"] != b["foot"] for a, b in zip(steps, steps[1:])), steps)

    @unittest.skipUnless(shutil.which("blender"), "Blender is not installed")
    def test_blender_plays_them(self):
        files = [self.out / "godot/hero.glb", self.out / "unreal/A_walk.fbx", self.out / "unity/hero@walk.fbx"]
        script = Path(__file__).with_name("blender_import.py")
        command = ["blender", "--background", "--factory-startup", "--python", script, "--", *files]
        alone = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        lines = subprocess.run(command, capture_output=True, text=True, env=alone).stdout.splitlines()
        moved = [json.loads(line[7:])["moved"] for line in lines if line.startswith("RESULT ")]
        self.assertEqual([distance > 0.01 for distance in moved], [True] * 3, lines[-10:])


if __name__ == "__main__":
    unittest.main()
