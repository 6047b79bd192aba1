import gc
import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from support import CORPUS, HERO, PROGRAM, PROJECT, STOCKY, TALL, WALK, Case, needs_corpus

import rigbake

COMMAND = Path(sys.executable).with_name("rigbake")


class Wheel(Case):
    def test_it_needs_only_the_systems_own_libraries(self):
        for binary in (COMMAND, rigbake._core.__file__):
            needed = re.findall(r"NEEDED +lib([\w+]+)\.so", self.run_command("objdump", "-p", binary).stdout)
            self.assertIn("c", needed)
            self.assertLessEqual(set(needed), {"c", "m", "gcc_s", "stdc++"})

    def test_it_has_types_and_the_programs_version(self):
        self.assertTrue(Path(rigbake.__file__).with_name("py.typed").is_file())
        self.assertEqual(self.run_command(COMMAND, "--version").stdout, f"rigbake {rigbake.__version__}\n")
        stub = Path(rigbake.__file__).with_name("_core.pyi").read_text()
        declared = set(re.findall(r"^(?:class|def) (\w+)", stub, re.MULTILINE))
        self.assertEqual(declared, {name for name in dir(rigbake._core) if not name.startswith("_")})

    def test_it_prints_nothing(self):
        script = "import rigbake, sys; hero = rigbake.Character(sys.argv[1], files={}); "
        script += "clips = rigbake.bake(open(sys.argv[1], 'rb').read(), target=hero, clips=['idle', 'x']).clips"
        result = self.run_command(sys.executable, "-c", script, TALL)
        self.assertEqual(result.stdout + result.stderr, "")

    def test_the_manuals_examples_run(self):
        Path("hero.glb").write_bytes(STOCKY.read_bytes())
        for name in ("walk", "run"):
            rigbake.bake(TALL, clips=name).save(f"{name}.fbx")
        blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.DOTALL)
        self.assertGreater(len(blocks), 3)
        self.run_command(sys.executable, "-c", "\n".join(blocks))

    @needs_corpus
    def test_real_files_bake_as_in_the_program(self):
        for source, target in ((WALK, HERO), (CORPUS / "ozz-pab/run.fbx", CORPUS / "rocketbox/male_adult_17.fbx")):
            result = rigbake.bake(source.read_bytes(), target=rigbake.Character(target))
            for suffix in ("glb", "fbx"):
                words = "bake", source, "--target", target, "--report", "report.json", "-o"
                self.run_command(COMMAND, *words, f"command.{suffix}")
                self.run_command(PROGRAM, *words, f"program.{suffix}")
                result.save(f"python.{suffix}")
                self.run_command(PROGRAM, "diff", f"program.{suffix}", f"command.{suffix}")
                self.run_command(PROGRAM, "diff", f"program.{suffix}", f"python.{suffix}")
                if suffix == "glb":
                    report = json.loads(Path("report.json").read_text())
                    self.assertEqual(result.report["files"][0]["clips"], report["files"][0]["clips"])

    @needs_corpus
    def test_buffers_and_textures_come_from_files(self):
        fox = CORPUS / "khronos/fox/fox.gltf"
        files = {path.name: path.read_bytes() for path in fox.parent.iterdir()}
        encoded = rigbake.bake(rigbake.File(fox.name, fox.read_bytes(), files)).encode()
        self.assertIn(files["Texture.png"], encoded.data)
        self.assertEqual(encoded.data, rigbake.bake(fox).encode().data)


class Arrays(Case):
    def test_tracks_are_views_that_outlive_their_result(self):
        result = rigbake.bake(TALL, target=STOCKY, clips="walk")
        clip = result.clips[0]
        rotations, copy = clip.rotations, clip.rotations.copy()
        self.assertEqual(rotations.shape, (clip.frames, len(result.skeleton.names), 4))
        self.assertTrue(np.shares_memory(rotations, result._native.clips()[0].rotations))
        self.assertFalse(rotations.flags.writeable)
        self.assertIn("left_foot", {contact.part for contact in clip.contacts})
        del result, clip
        gc.collect()
        rigbake.bake(TALL).clips
        np.testing.assert_array_equal(rotations, copy)

    def test_a_clip_of_arrays_retargets_as_its_file_does(self):
        walk = rigbake.bake(TALL, clips="walk").clips[0]
        mine = rigbake.Clip(walk.skeleton, walk.rotations.astype(float), walk.translations, fps=walk.fps, name="walk")
        options = {"target": rigbake.Character(STOCKY), "config": {"layers": []}}
        ours, files = rigbake.bake(mine, **options).clips[0], rigbake.bake(TALL, clips="walk", **options).clips[0]
        np.testing.assert_allclose(ours.world_matrices(), files.world_matrices(), atol=1e-4)

    def test_world_matrices(self):
        skeleton = rigbake.Skeleton(["a", "b"], [-1, 0], [[0, 1, 0], [1, 0, 0]], scales=[[2, 2, 2], [1, 1, 1]])
        clip = rigbake.Clip(skeleton, [[[0, 0, 0.5**0.5, 0.5**0.5], [0, 0, 0, 1]]])
        np.testing.assert_allclose(skeleton.world_matrices()[1, :3, 3], [2, 1, 0])
        np.testing.assert_allclose(clip.world_matrices()[0, 1, :3, 3], [0, 3, 0], atol=1e-6)

    def test_smpl_arrays_bake_as_their_npz_does(self):
        poses = np.zeros((20, 72))
        poses[:, 3 * 18 + 1] = np.linspace(0, -1.5, 20)
        trans = np.tile([0, 0.9, 0], (20, 1))
        np.savez("smpl.npz", poses=poses, trans=trans, mocap_framerate=60)
        self.run_command(PROGRAM, "bake", "smpl.npz", "--target", STOCKY, "-o", "program.glb")
        result = rigbake.bake(rigbake.smpl_clip(poses=poses, trans=trans, fps=60), target=STOCKY)
        self.assertEqual(result.encode().data, Path("program.glb").read_bytes())

    def test_a_wrong_shape_is_named(self):
        skeleton = rigbake.Skeleton(["a"], [-1], [[0, 0, 0]])
        with self.assertRaisesRegex(rigbake.UsageError, r"rotations has the shape \[5, 1, 3\]"):
            rigbake.Clip(skeleton, np.zeros((5, 1, 3)))


class Calls(Case):
    def test_errors_are_the_programs(self):
        Path("cut.glb").write_bytes(TALL.read_bytes()[:5000])
        Path("wrong.json").write_text('{"layers": [{"type": "foot_rol"}]}')
        for source, config, error, code in (
            ("cut.glb", None, rigbake.FileError, 3),
            ("absent.fbx", None, rigbake.FileError, 3),
            (TALL, "wrong.json", rigbake.UsageError, 2),
        ):
            with self.assertRaises(error) as caught:
                rigbake.bake(source, config=config)
            flags = ["-c", config] if config else []
            said = self.run_command(PROGRAM, "bake", source, "-o", "a.glb", *flags, code=code).stderr
            self.assertEqual(said, f"error: {caught.exception}\n")

    def test_a_configs_files_come_from_the_disk_or_a_function(self):
        stairs = PROJECT / "samples/stairs.gltf"

        def baked(mesh, files=None):
            config = {"layers": [{"type": "foot_roll", "ground": {"mesh": mesh}}]}
            return rigbake.bake(TALL, config=config, files=files, clips=["walk", "run"]).encode().data

        self.assertEqual(baked(stairs), baked("steps.gltf", {"steps.gltf": stairs.read_bytes()}.get))
        with self.assertRaisesRegex(rigbake.FileError, "steps.gltf: cannot read it: ZeroDivisionError"):
            baked("steps.gltf", lambda name: 1 / 0)

    def test_threads_share_a_character(self):
        hero = rigbake.Character(STOCKY.read_bytes())
        with ThreadPoolExecutor(4) as pool:
            results = set(pool.map(lambda _: rigbake.bake(TALL, target=hero, clips="run").encode().data, range(8)))
        self.assertEqual(len(results), 1)

    def test_the_gil_is_released(self):
        """With switching put off, this thread runs again before the other ends only if that one lets go."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        hero, ended = rigbake.Character(STOCKY), []
        sys.setswitchinterval(1000)
        thread = threading.Thread(target=lambda: ended.extend([rigbake.bake(TALL, target=hero) for _ in range(20)]))
        thread.start()
        self.assertEqual(ended, [])
        thread.join()
        self.assertEqual(len(ended), 20)

    def test_inspect_check_and_diff(self):
        self.assertEqual(rigbake.inspect(TALL.read_bytes()).report["body"], "humanoid")
        self.assertFalse(rigbake.check(TALL, config={"check": {"ground_m": 0.5}}))
        mirrored = rigbake.bake(TALL, config='{"layers": [{"type": "mirror"}]}').encode().data
        self.assertTrue(rigbake.diff(TALL, TALL.read_bytes()))
        self.assertFalse(rigbake.diff(TALL.read_bytes(), mirrored))

    def test_a_second_file_is_not_dropped(self):
        encoded = rigbake.bake(TALL).encode("gltf")
        self.assertEqual(list(encoded.files), ["tall.gltf", "tall.bin"])
        with self.assertRaisesRegex(rigbake.UsageError, "several files"):
            encoded.data
