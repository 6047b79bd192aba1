"""What the corpus tests share. They judge the program with tools that have none of its code.

$RIGBAKE_SHARED is the folder that holds corpus/, fbx-conformance/ and tools/. scripts/test installs the other tools.
"""

import csv
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
PROJECT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("RIGBAKE_TOOLS", PROJECT / "build/tools")) / "node_modules"
PROGRAM = os.environ.get("RIGBAKE", str(PROJECT / "build/bin/rigbake"))
SHARED = Path(os.environ.get("RIGBAKE_SHARED") or "unset").resolve()
CORPUS = SHARED / "corpus"

VALIDATE = """
const [validator, fs, path] = [process.argv[1], "fs", "path"].map(require), file = process.argv[2];
const externalResourceFunction = async (uri) =>
    fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(uri)));
validator.validateBytes(fs.readFileSync(file), {maxIssues: 0, externalResourceFunction}).then((report) =>
    console.log(JSON.stringify(report.issues.messages.filter((m) => m.severity === 0).map((m) => m.code))));
"""


def skip_unless(condition, reason):
    if not condition:
        print(f"skipped: {reason}")
        sys.exit(SKIPPED)


skip_unless(CORPUS.is_dir(), "set RIGBAKE_SHARED to the folder that holds the corpus")
skip_unless(TOOLS.is_dir(), "the validator and FBX2glTF are not installed; scripts/test installs them")
os.environ["FBX2GLTF"] = str(TOOLS / "fbx2gltf/bin/Linux/FBX2glTF")
sys.path.insert(0, str(SHARED / "tools"))
measure = importlib.import_module("measure")
Scene = measure.Scene
RIGS = json.loads((CORPUS / "rigs.json").read_text())


def corpus_files():
    """Each file that rigbake reads, with the name of its rig in RIGS, or "-"."""
    with open(CORPUS / "files.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [(CORPUS / r["file"], r["rig"]) for r in rows if r["format"] != "sidecar" and "FBX 6" not in r["format"]]


def validator_errors(path):
    command = ["node", "-e", VALIDATE, str(TOOLS / "gltf-validator"), str(path)]
    return set(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def whole_clip(scene, name, rig=None):
    """At every one of the clip's own frames."""
    fps = scene.key_rate(name) or 30
    return measure.Clip(scene, scene.world(name, scene.times(name, fps)), rig or {}, fps)


def recipe(heading):
    """The shell blocks of one section of the manual's recipes."""
    section = (PROJECT / "docs/recipes.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))


def run_script(script, folder):
    path = {**os.environ, "PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(["bash", "-euc", script], cwd=folder, env=path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stderr


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.count = 0

    def run_program(self, *arguments):
        result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_within(self, figure, limit, missed=False):
        """A figure that is known to be `missed` is an expected failure: the test says so once it is met, and
        still fails if it is ten times the limit."""
        if missed:
            print(f"expected failure: {figure:.1f}, where the limit is {limit}")
            self.assertGreater(figure, limit, "this is met now; take it off the list of misses")
            self.assertTrue(limit == 0 or figure < 10 * limit, f"{figure:.1f} is far past the limit of {limit}")
        else:
            self.assertLessEqual(figure, limit)

    def bake(self, source, config=None, *flags, suffix=".glb"):
        """The output's path. Its report is left in `self.report`."""
        self.count += 1
        output, report = self.folder / f"{self.count}{suffix}", self.folder / "report.json"
        if isinstance(config, dict):
            (self.folder / "config.json").write_text(json.dumps(config))
            config = self.folder / "config.json"
        self.run_program("bake", source, "-o", output, "--report", report, *(["-c", config] if config else []), *flags)
        self.report = json.loads(report.read_text())["files"][0]
        return output
