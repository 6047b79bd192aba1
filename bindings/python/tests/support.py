"""These test the installed package, against the program in build/. scripts/test_packages runs them."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("RIGBAKE", PROJECT / "build/bin/rigbake")
TALL, STOCKY = PROJECT / "samples/tall.glb", PROJECT / "samples/stocky.glb"
CORPUS = Path(os.environ.get("RIGBAKE_SHARED") or "unset").resolve() / "corpus"
WALK, HERO = CORPUS / "cmu-fbx/07_01_walk.fbx", CORPUS / "mesh2motion/human_male.glb"
needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "set RIGBAKE_SHARED to the folder that holds the corpus")


class Case(unittest.TestCase):
    """Runs in an empty folder."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def run_command(self, *command, code=0, **options):
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, code, result.stdout[-3000:] + result.stderr[-3000:])
        return result
