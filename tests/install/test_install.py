"""What is installed works with no checkout. $RIGBAKE_BUILD is the build folder."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RIGBAKE_BUILD", PROJECT / "build"))
DIRECTX_CLIP = """xof 0303txt 0032
Frame bone { }
AnimationSet slide { Animation { { bone } AnimationKey { 2; 2; 0; 3; 0, 0, 0;;, 25; 3; 1, 0, 0;;; } } }
"""


class Install(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.source = shutil.copytree(PROJECT / "tests/consumer", self.folder / "consumer")
        shutil.copy(PROJECT / "samples/tall.glb", self.source)
        shutil.copy(PROJECT / "samples/stocky.glb", self.source / "stocky one.glb")
        (self.source / "hero.json").write_text('{"extends": "studio.json"}')
        (self.source / "studio.json").write_text("{}")

    def run_here(self, *command, **options):
        result = subprocess.run(command, **{"cwd": self.folder, **options}, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout + result.stderr

    def build_and_run_consumer(self, *settings):
        self.run_here("cmake", "-G", "Ninja", "-S", self.source, "-B", "build", *settings)
        self.run_here("ninja", "-C", "build", "-j", str(os.cpu_count()), "consumer")
        self.assertIn(": 0 differences", self.run_here("build/consumer", self.source / "tall.glb", "tall.fbx"))
        (self.folder / "bone.x").write_text(DIRECTX_CLIP)
        self.assertIn(": 0 differences", self.run_here("build/consumer", "bone.x", "bone.glb"))

    def install(self):
        self.run_here("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        return self.folder / "prefix"

    def test_find_package_and_build_steps(self):
        self.build_and_run_consumer(f"-DCMAKE_PREFIX_PATH={self.install()}")

        def baked():
            log = self.run_here("ninja", "-C", "build", "heroes", "plain")
            return sorted(re.findall(r"Generating (.*)", log))

        self.assertEqual(baked(), ["heroes/stocky one.glb", "heroes/tall.glb", "plain/tall.fbx"])
        self.assertEqual(baked(), [])
        (self.source / "studio.json").touch()
        self.assertEqual(baked(), ["heroes/stocky one.glb", "heroes/tall.glb"])
        self.assertEqual(baked(), [])

    def test_fetch_content_from_git(self):
        # A repository of the files as they are now, which need not be committed.
        ignored = shutil.ignore_patterns(".git", "build*", "out", "node_modules")
        copy = shutil.copytree(
            PROJECT,
            self.folder / "repository",
            ignore=lambda folder, names: [
                name for name in ignored(folder, names) if (Path(folder) / name).is_dir() or name == ".git"
            ],
        )
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for words in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Copy"]):
            self.run_here("git", *words, cwd=copy)
        self.build_and_run_consumer(f"-DRIGBAKE_GIT={copy.as_uri()}", "-DRIGBAKE_PREVIEW=OFF")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "a .deb needs dpkg-dev")
    def test_the_debian_package(self):
        self.run_here("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("rigbake_*.deb")
        depends = self.run_here("dpkg-deb", "--field", package, "Depends")
        self.run_here("dpkg-deb", "--extract", package, "root")
        program, data = self.folder / "root/usr/bin/rigbake", self.folder / "root/usr/share/rigbake"
        libraries = re.findall(r"NEEDED +(lib\w+?)(?:\+\+)?\.so", self.run_here("objdump", "-p", program))
        self.assertNotIn("libassimp", libraries, "it is loaded only by a run that needs it")
        for library in {"libassimp", *libraries} - {"libm", "libgcc_s"}:
            self.assertIn(library, depends)
        self.run_here(
            program, "bake", data / "samples/tall.glb", "-c", data / "configs/look_around.json", "-o", "a.fbx"
        )
        self.assertTrue((data / "configs/rigbake.schema.json").is_file())

    @unittest.skipIf(os.environ.get("RIGBAKE_HAS_PREVIEW") == "FALSE", "the manual uses the preview")
    def test_every_command_in_the_manual_runs(self):
        """Each page's `sh` blocks that call rigbake, in order, beside the installed samples and configs."""
        prefix = self.install()
        path = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        count = 0
        for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
            place = shutil.copytree(prefix / "share/rigbake", self.folder / page.stem)
            for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
                if re.search(r"^rigbake ", block, re.MULTILINE):
                    self.run_here("bash", "-euc", block, cwd=place, env=path)
                    count += 1
            for link in re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text()):
                self.assertTrue(link.startswith("https://") or (page.parent / link).exists(), f"{page.name}: {link}")
        self.assertGreater(count, 5)


if __name__ == "__main__":
    unittest.main()
