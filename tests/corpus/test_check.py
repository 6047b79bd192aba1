"""How many injected faults `check` catches by default, and which clean clips it flags. `-v` prints both rates."""

import importlib
import json
import math
import struct
import subprocess
import sys
import unittest
from collections import Counter

import numpy as np
from confirm import body, is_really_there
from harness import CORPUS, PROGRAM, PROJECT, RIGS, SHARED, Case, Scene, corpus_files, measure, whole_clip

vary = importlib.import_module("vary")
CASES = SHARED / "cases"
LIBRARIES = (CORPUS / "quaternius-ual/ual_standard.gltf", CORPUS / "mesh2motion/human_addon_animations.glb")
MALE, BIPED = CORPUS / "mesh2motion/human_male.glb", CORPUS / "rocketbox/male_adult_17.fbx"
ANIMAL_RIGS = {"horse_animations.glb": "m2m-horse", "fox.gltf": "khronos-fox"}

# Each kind of fault goes into each of these clips, in one of three sizes by turns.
HOSTS = {
    "quaternius-ual/ual_standard.gltf": ["Idle_Loop", "Walk_Loop", "Idle_Talking_Loop", "Crouch_Idle_Loop"],
    "mesh2motion/human_addon_animations.glb": ["Bow", "Idle Listening", "Confused", "Pushup"],
    "kaykit/knight.glb": ["Idle", "Walking_A", "Cheer"],
    "godot/platformer_robot.glb": ["idle"],
    "cmu-fbx/07_01_walk.fbx": ["*"],
    "cmu-bvh/131_01_start_walk_stop.bvh": ["*"],
    "ozz-pab/walk.fbx": ["*"],
    "ozz-pab/crossarms.fbx": ["*"],
    "mesh2motion/horse_animations.glb": ["Idle", "Walk"],
}

# Sizes, and the findings that count as catching it.
FAULTS = {
    "sunk": ((0.05, 0.12, 0.35), {"penetration"}),
    "dip": ((0.08, 0.12, 0.2), {"penetration"}),
    "raised": ((0.07, 0.15, 0.46), {"floating"}),
    "drifts_up": ((0.12, 0.25, 0.46), {"floating"}),
    "skates": ((0.12, 0.25, 0.5), {"slide", "hand_slide"}),
    "jump": ((0.1, 0.2, 0.5), {"jump"}),
    "shake": ((0.015, 0.03, 0.06), {"shake", "jump"}),
    "pop": ((25, 45, 90), {"pop"}),
    "snap": ((30, 45, 90), {"pop"}),
    "repeated_pops": ((20, 30, 60), {"pop", "jitter"}),
    "jitter": ((8, 20, 40), {"pop", "jitter"}),
    "scale_pop": ((1.2, 1.5, 0.1), {"scale_pop"}),
    "stretch": ((1.05, 1.15, 1.5), {"stretch"}),
    "left_behind": ((0.3, 0.6, 2), {"tear", "stretch"}),
    "bad_quaternion": ((0, math.nan, 2), {"non_finite"}),
}


def turned(rotations, degrees):
    """Each quaternion, turned about its own X axis."""
    x, y, z, w = rotations.T
    s, c = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return np.stack([x * c + w * s, y * c + z * s, z * c - y * s, w * c - x * s], axis=1)


class Library:
    """A GLB that gains faulty copies of its clips. A new node above all others moves the whole body."""

    def __init__(self, path, roles):
        self.scene = Scene(path)
        self.doc = self.scene.doc
        data = path.read_bytes()
        self.bytes = bytearray(data[28 + struct.unpack_from("<I", data, 12)[0] :])
        self.originals, self.copies = list(self.doc["animations"]), []
        self.joints = {role: self.scene.names.index(name) for role, name in roles.items() if isinstance(name, str)}
        self.top = len(self.doc["nodes"])
        self.doc["nodes"].append({"name": "carrier", "children": self.doc["scenes"][0]["nodes"]})
        self.doc["scenes"][0]["nodes"] = [self.top]

    def track(self, clip, node, path, frames):
        for channel in clip["channels"]:
            if channel["target"] == {"node": node, "path": path}:
                values = self.scene.accessor(clip["samplers"][channel["sampler"]]["output"])
                return values if len(values) == frames else np.repeat(values[:1], frames, axis=0)
        rest = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}[path]
        return np.array([self.doc["nodes"][node].get(path, rest)] * frames, dtype=float)

    def add(self, clip, name, times, node, path, values):
        data = values.astype("<f4").tobytes()
        self.doc["bufferViews"].append({"buffer": 0, "byteOffset": len(self.bytes), "byteLength": len(data)})
        self.bytes += data
        view, kind = len(self.doc["bufferViews"]) - 1, f"VEC{values.shape[1]}"
        self.doc["accessors"].append({"bufferView": view, "componentType": 5126, "count": len(values), "type": kind})
        target = {"node": node, "path": path}
        channels = [c for c in clip["channels"] if c["target"] != target]
        channels.append({"sampler": len(clip["samplers"]), "target": target})
        samplers = [*clip["samplers"], {"input": times, "output": len(self.doc["accessors"]) - 1}]
        self.copies.append({"name": name, "channels": channels, "samplers": samplers})

    def inject(self, clip, name, kind, size, scale, limb):
        """`scale` is the character's size against a person's."""
        times = max((s["input"] for s in clip["samplers"]), key=lambda i: self.doc["accessors"][i]["count"])
        seconds = self.scene.accessor(times)[:, 0]
        frame, share = np.arange(len(seconds)), (seconds - seconds[0]) / (seconds[-1] - seconds[0])
        middle = len(frame) // 2
        once, bump = frame == middle, np.exp(-(((seconds - seconds[middle]) / 0.06) ** 2))
        moves = {
            "sunk": (1, -np.ones(len(frame))),
            "dip": (1, -bump),
            "raised": (1, np.ones(len(frame))),
            "drifts_up": (1, np.minimum(2 * share, 1)),
            "skates": (0, seconds - seconds[0]),
            "jump": (0, frame >= middle),
            "shake": (0, frame % 2),
        }
        turns = {"pop": once, "snap": frame >= middle, "repeated_pops": frame % 7 == 3, "jitter": frame % 2}
        node, path = self.joints.get(limb, self.joints["head"]), "rotation"
        if kind in moves:
            node, path = self.top, "translation"
        elif kind in ("stretch", "left_behind"):
            node, path = self.joints["left_foot" if kind == "stretch" else "head"], "translation"
        elif kind == "scale_pop":
            node, path = self.joints["head"], "scale"
        values = self.track(clip, node, path, len(frame))
        if kind in moves:
            values[:, moves[kind][0]] = moves[kind][1] * size * scale
        elif kind in turns:
            values = turned(values, turns[kind] * size)
        elif kind == "stretch":
            values[middle : middle + 5] *= size
        elif kind == "left_behind":
            parent = self.scene.world(clip["name"], seconds[:1])[0][self.scene.parent[node]]
            values[:, 2] += share * size * scale / np.linalg.norm(parent[:3, 2])
        else:
            values[middle] *= size
        self.add(clip, name, times, node, path, values)

    def save(self, path):
        self.doc["buffers"][0]["byteLength"] = len(self.bytes)
        text = json.dumps({**self.doc, "animations": self.copies}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.bytes), b"BIN") + self.bytes
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def is_sent_back(clip):
    return bool(clip["added_faults"]) or any(miss["fails"] for miss in clip.get("missed_goals", []))


def say(text):
    if "-v" in sys.argv:
        print(text)


class Check(Case):
    def review(self, *arguments):
        result = subprocess.run([PROGRAM, *map(str, arguments), "--json"], capture_output=True, text=True)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return json.loads(result.stdout)["files"]

    def kinds(self, *arguments):
        return {f["kind"] for file in self.review(*arguments) for clip in file["clips"] for f in clip["findings"]}

    def test_injected_faults_are_caught(self):
        tried, caught, turn = Counter(), Counter(), 0
        for file, names in HOSTS.items():
            clips = [word for name in names for word in ("--clip", name)]
            config = {"source": {"skip_frames": 1}} if file.startswith("cmu-fbx") else None
            plain = self.bake(CORPUS / file, config, "--fps", 30, *clips)
            about = json.loads(self.run_program("inspect", plain, "--json"))
            scale = max(about["leg_length_m"] / 0.9, about["height_m"] / 1.8)
            library = Library(plain, about["rig"])
            clean = {clip["name"]: clip for clip in self.review("check", plain)[0]["clips"]}
            expected = []
            for clip in library.originals:
                turn += 1
                for number, (kind, (sizes, kinds)) in enumerate(FAULTS.items()):
                    size = sizes[(turn + number) % 3]
                    limb = ("left_lower_arm", "head", "right_upper_arm", "right_lower_leg")[(turn + number) % 4]
                    library.inject(clip, f"{clip['name']} {kind} {size}", kind, size, scale, limb)
                    expected.append((kind, kinds, clean[clip["name"]]))
            library.save(self.folder / "faulty.glb")
            results = self.review("check", self.folder / "faulty.glb")[0]["clips"]
            for (kind, kinds, host), clip in zip(expected, results, strict=True):
                # A finding that the host has anyway counts only if it has grown.
                had = {finding["kind"]: finding["size"] for finding in host["findings"]}
                found = any(f["kind"] in kinds and f["size"] > 1.1 * had.get(f["kind"], 0) for f in clip["findings"])
                tried[kind] += 1
                caught[kind] += found
                if not found:
                    say(f"missed: {file} {clip['name']}: {[f['text'] for f in clip['findings']]}")
        say(f"caught {caught.total()} of {tried.total()}: {dict(caught)}")
        self.assertGreaterEqual(tried.total(), 200)
        self.assertGreaterEqual(caught.total() / tried.total(), 0.95)

    def test_what_is_flagged_in_the_corpus_is_really_there(self):
        rigs = {str(file): ANIMAL_RIGS.get(file.name, rig) for file, rig in corpus_files()}
        count, flagged, findings, doubtful = 0, [], 0, {}
        for file in self.review("check", *rigs):
            count += len(file["clips"])
            failed = [clip for clip in file["clips"] if not clip["passed"]]
            scene = Scene(self.bake(file["file"])) if failed else None
            for clip in failed:
                motion = whole_clip(scene, clip["name"], RIGS[rigs[file["file"]]])
                flagged.append(clip["name"])
                findings += len(clip["findings"])
                if texts := [finding["text"] for finding in clip["findings"] if not is_really_there(finding, motion)]:
                    doubtful[file["file"], clip["name"]] = texts
        say(f"flagged {len(flagged)} of {count} clips, with {findings} findings; {len(doubtful)} are false alarms:")
        say("\n".join(f"  {clip}: {texts}" for (_, clip), texts in doubtful.items()))
        self.assertLessEqual(len(doubtful) / len(flagged), 0.1)
        self.assertNotIn("Pistol_Shoot", flagged)

    def test_strict_passes_clean_libraries_on_bodies_of_ordinary_build(self):
        vary.vary(MALE, RIGS["unreal-names"], 11, False, self.folder / "varied.glb")
        for target in (MALE, BIPED, PROJECT / "samples/stocky.glb", self.folder / "varied.glb"):
            command = [PROGRAM, "bake", *LIBRARIES, "--target", target, "--format", "glb", "-o", self.folder / "out"]
            result = subprocess.run([*command, "--strict", "--report", self.folder / "r.json"], capture_output=True)
            files = json.loads((self.folder / "r.json").read_text())["files"]
            clips = [clip for file in files for clip in file["clips"]]
            failed = [clip["name"] for clip in clips if is_sent_back(clip)]
            say(f"--strict fails {len(failed)} of {len(clips)} clips onto {target.name}: {failed}")
            with self.subTest(target.name):
                self.assertEqual(result.returncode, 1 if failed else 0)
                self.assertGreater(len(clips), 80)
                self.assertLessEqual(len(failed) / len(clips), 0.03)

    def test_a_report_has_the_findings_of_check_on_its_output(self):
        knight, findings = CORPUS / "kaykit/knight.glb", 0
        for source, target, config, suffix in (
            (knight, MALE, None, ".glb"),
            (knight, BIPED, {"output": {"meshes": False, "tolerance_mm": 2}}, ".fbx"),
            (LIBRARIES[0], knight, None, ".glb"),
            (LIBRARIES[1], CASES / "rigs/flat_hierarchy.glb", {"layers": []}, ".glb"),
            (CORPUS / "cmu-fbx/01_01_jumps_turn.fbx", MALE, PROJECT / "configs/game_ready.json", ".glb"),
            (CORPUS / "mesh2motion/horse_animations.glb", CASES / "real/dog.glb", None, ".glb"),
        ):
            checked = self.review("check", self.bake(source, config, "--target", target, suffix=suffix))[0]["clips"]
            for reported, clip in zip(self.report["clips"], checked, strict=True):
                findings += len(clip["findings"])
                with self.subTest(source=source.name, target=target.name, clip=clip["name"]):
                    for key in ("findings", "excused"):
                        self.assertEqual(*([f["text"] for f in own.get(key, [])] for own in (reported, clip)))
        self.assertGreater(findings, 20)

    def test_a_plain_transfer_that_is_deep_in_the_ground_or_the_body_fails(self):
        source = CORPUS / "mesh2motion/human_addon_animations.glb"
        clips = ("Pushup", "Sleeping", "Meditate", "Shivering")
        faulty = 0
        for target, rig in (("kaykit/knight.glb", "kaykit"), ("mesh2motion/human_kenney.glb", "kenney")):
            baked = self.bake(source, {"layers": []}, "--target", CORPUS / target, *(f"--clip={c}" for c in clips))
            for clip in self.review("check", baked)[0]["clips"]:
                before = measure.Clip.load(f"{source}#{clip['name']}", RIGS["unreal-names"])
                figures = body.contact(before, measure.Clip.load(f"{baked}#{clip['name']}", RIGS[rig], before.fps))
                if figures["sink_mm"] > 50 or figures["inside_percent"] > 10:
                    faulty += 1
                    self.assertFalse(clip["passed"], (target, clip["name"], figures))
        self.assertGreaterEqual(faulty, 4)

    def test_the_known_cases(self):
        motion = CASES / "motion"
        self.assertTrue(self.kinds("check", motion / "pops_on_alternate_frames.glb") & {"pop", "jitter"})
        self.assertEqual(self.kinds("check", motion / "head_scale_pop.glb"), {"scale_pop"})
        self.assertEqual(self.kinds("check", motion / "zero_quaternion.glb"), {"non_finite"})
        self.assertEqual(self.kinds("check", motion / "walk.glb"), set())
        self.assertIn("floating", self.kinds("check", self.bake(CASES / "real/rokoko_dance.bvh")))
        stepped = self.review("diff", motion / "walk.glb", motion / "stepped_walk.glb")[0]["clips"][0]
        self.assertFalse(stepped["passed"])
        self.assertGreater(stepped["worst"]["position_mm"]["size"], 90)

    def test_a_bake_warns_of_the_same_faults_without_the_full_measures_of_a_report(self):
        command = [PROGRAM, "bake", CORPUS / "kaykit/knight.glb", "--target", CORPUS / "mesh2motion/human_male.glb"]
        command += ["-c", self.folder / "none.json", "-o", self.folder / "out.glb", "--no-cache"]
        (self.folder / "none.json").write_text('{"layers": []}')
        said = [
            [line for line in subprocess.run(command + more, capture_output=True, text=True).stderr.splitlines()
             if " added " in line]
            for more in ([], ["--report", self.folder / "report.json"])
        ]
        self.assertGreater(len(said[0]), 0)
        self.assertEqual(*said)

    def test_one_bake_in_two_formats_is_equal_at_any_rate(self):
        for file in ("cmu-fbx/07_01_walk.fbx", "ozz-pab/locomotions.fbx", "godot/platformer_robot.glb"):
            for fps in (23.976, 29.97, 59.94, 7.3, 17.77):
                with self.subTest(file=file, fps=fps):
                    pair = [self.bake(CORPUS / file, None, "--fps", fps, suffix=end) for end in (".glb", ".fbx")]
                    self.assertEqual(self.kinds("diff", *pair), set())


if __name__ == "__main__":
    unittest.main()
