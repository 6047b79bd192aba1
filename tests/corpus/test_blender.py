"""Outputs open and play in Blender."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from harness import CORPUS, PROJECT, SHARED, Case, Scene, corpus_files, skip_unless

skip_unless(shutil.which("blender"), "Blender is not installed; scripts/test installs it")


class Blender(Case):
    def open_in_blender(self, files, *flags):
        script = Path(__file__).with_name("blender_import.py")
        command = [
            "blender",
            "--background",
            "--factory-startup",
            "--python-exit-code",
            "1",
            "--python",
            script,
            "--",
            *flags,
            *files,
        ]
        # Debian's Blender must find Debian's Python, not another one on the path.
        result = subprocess.run(
            command, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        )
        self.assertEqual(result.returncode, 0, result.stdout[-2000:] + result.stderr[-2000:])
        results = [json.loads(line[7:]) for line in result.stdout.splitlines() if line.startswith("RESULT ")]
        self.assertEqual(len(results), len(files))
        return results

    def test_baked_glb_plays(self):
        config = PROJECT / "configs/walk_and_look.json"
        sources = (CORPUS / "cmu-fbx/07_01_walk.fbx", CORPUS / "kaykit/knight.glb", PROJECT / "samples/stocky.glb")
        results = self.open_in_blender([self.bake(source, config) for source in sources])
        self.assertEqual([result["actions"] for result in results], [1, 76, 3])
        for result in results:
            self.assertGreater(result["moved"], 0.01)

    def test_fbx_shows_the_same_skin_as_gltf(self):
        rotated = SHARED / "cases/formats/rotated_parent.glb"
        sources = (rotated, PROJECT / "samples/stocky.glb", CORPUS / "kaykit/knight.glb")
        clips = [("--clip", Scene(source).clips[-1]) for source in sources]
        files = [self.bake(f, None, *clip, suffix=s) for f, clip in zip(sources, clips) for s in (".glb", ".fbx")]
        results = self.open_in_blender(files, "--skin")
        for source, glb, fbx in zip(sources, results[::2], results[1::2]):
            with self.subTest(source.name):
                self.assertEqual(len(glb["skin"]), 6)
                np.testing.assert_allclose(fbx["skin"], glb["skin"], atol=0.001)

    def test_every_file_opens_as_fbx(self):
        expected, files = [], []
        for file, _ in corpus_files():
            scene = Scene(self.bake(file))
            # One clip of each is enough, and Blender is slow with many.
            flags = ["--clip", scene.clips[-1]] if len(scene.clips) > 1 else []
            files.append(self.bake(file, None, *flags, suffix=".fbx"))
            expected.append((file.name, len(scene.doc.get("meshes", [])) > 0, len(scene.clips) > 0))
        results = self.open_in_blender(files)
        self.assertEqual([(e[0], r["meshes"] > 0, r["actions"] > 0) for e, r in zip(expected, results)], expected)


if __name__ == "__main__":
    unittest.main()
