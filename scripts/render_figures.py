"""Renders the pictures in docs/images from bakes of the samples.

blender --background --factory-startup --python scripts/render_figures.py
"""

import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Vector

PROJECT = Path(__file__).resolve().parent.parent
# Blender 3.4's glTF importer uses a name that NumPy 1.24 removed.
setattr(numpy, "bool", bool)


@dataclass
class Shot:
    """One pose of one bake, stood somewhere in the picture. Blender's axes: -Y is the character's forward, Z is up."""

    file: Path
    frame: int
    place: tuple[float, float, float] | None  # None leaves it where the clip has it.


def bake(folder: Path, character: str, clip: str, layers: list[dict[str, Any]]) -> Path:
    stem = folder / str(len(list(folder.iterdir())))
    stem.with_suffix(".json").write_text(json.dumps({"layers": layers}))
    source, output = PROJECT / f"samples/{character}.glb", stem.with_suffix(".glb")
    flags = ["--clip", clip, "-c", str(stem.with_suffix(".json")), "-o", str(output)]
    subprocess.run([str(PROJECT / "build/bin/rigbake"), "bake", str(source), *flags], check=True)
    return output


def add_shot(shot: Shot) -> None:
    """Freezes the pose into a plain mesh, with its hips over the shot's place."""
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(shot.file))
    bpy.context.scene.frame_set(shot.frame)
    imported = set(bpy.data.objects) - before
    armature = next(item for item in imported if item.type == "ARMATURE")
    hips = armature.matrix_world @ next(b for b in armature.pose.bones if b.name in ("Hips", "pelvis")).head
    for item in [item for item in imported if item.type == "MESH"]:
        mesh = bpy.data.meshes.new_from_object(item.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        frozen = bpy.data.objects.new("pose", mesh)
        frozen.matrix_world = item.matrix_world
        if shot.place is not None:
            frozen.location += Vector(shot.place) - Vector((hips.x, hips.y, 0))
        bpy.context.scene.collection.objects.link(frozen)
    for item in imported:
        bpy.data.objects.remove(item)


def add_floor(centre: tuple[float, float, float], size: tuple[float, float]) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=(centre[0], centre[1], centre[2] - 0.01))
    bpy.context.object.scale = (*size, 0.02)
    material = bpy.data.materials.new("floor")
    material.diffuse_color = (0.45, 0.45, 0.47, 1)
    bpy.context.object.data.materials.append(material)


def start(shots: list[Shot]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    for shot in shots:
        add_shot(shot)


def render(name: str, eye: Vector, centre: Vector, width_m: float, pixels: tuple[int, int]) -> None:
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=centre + eye, rotation=eye.to_track_quat("Z", "Y").to_euler())
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width_m
    bpy.ops.object.light_add(type="SUN", rotation=(eye + Vector((0, -4, 7))).to_track_quat("Z", "Y").to_euler())
    bpy.context.object.data.energy, bpy.context.object.data.angle = 1.6, math.radians(20)
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.93, 0.93, 0.93)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 48, False, 2
    scene.render.resolution_x, scene.render.resolution_y = pixels
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 88
    scene.render.filepath = str(PROJECT / "docs/images" / name)
    bpy.ops.render.render(write_still=True)


def foot_roll(folder: Path) -> None:
    rows = [(bake(folder, "tall", "walk", []), 2.0), (bake(folder, "tall", "walk", [{"type": "foot_roll"}]), 0.0)]
    frames = (6, 8, 14, 21, 23, 25)
    start([Shot(file, frame, (0, -1.0 * i, z)) for file, z in rows for i, frame in enumerate(frames)])
    for _, z in rows:
        add_floor((0, -2.5, z), (0.4, 6.2))
    render("foot_roll.jpg", Vector((-10, 0, 0)), Vector((0, -2.5, 1.9)), 6.2, (1400, 920))


def stairs(folder: Path) -> None:
    mesh = PROJECT / "samples/stairs.gltf"
    file = bake(folder, "tall", "walk", [{"type": "foot_roll", "ground": {"mesh": str(mesh)}}])
    start([Shot(file, frame, None) for frame in (7, 33, 56)])
    bpy.ops.import_scene.gltf(filepath=str(mesh))
    stone = bpy.data.materials.new("stone")
    stone.diffuse_color = (0.3, 0.3, 0.32, 1)
    for part in bpy.context.selected_objects:
        part.active_material = stone
    render("stairs.jpg", Vector((-10, 0, 0.5)), Vector((0, -1.0, 1.1)), 3.6, (900, 620))


def aim(folder: Path) -> None:
    target = {"type": "aim", "target": {"yaw": 50, "pitch": 20}}
    hands = (("left_hand", 0.25), ("right_hand", -0.25))
    lowered = [{"type": "effector", "joint": hand, "position": [x, 0.42, 0.36], "pull": 1} for hand, x in hands]
    stances: list[tuple[str, str, int, list[dict[str, Any]]]] = [
        ("tall", "idle", 0, []),
        ("tall", "run", 6, []),
        ("stocky", "idle", 0, lowered),
    ]
    shots = []
    for i, (character, clip, frame, layers) in enumerate(stances):
        shots.append(Shot(bake(folder, character, clip, layers), frame, (2.1 * i, 0, 0)))
        shots.append(Shot(bake(folder, character, clip, [*layers, target]), frame, (2.1 * i + 0.9, 0, 0)))
    start(shots)
    add_floor((2.55, 0, 0), (6.4, 1.3))
    render("aim.jpg", Vector((0, -10, 1.2)), Vector((2.55, 0, 0.9)), 6.2, (1400, 500))


with tempfile.TemporaryDirectory() as temporary:
    foot_roll(Path(temporary))
    stairs(Path(temporary))
    aim(Path(temporary))
