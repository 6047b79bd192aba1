"""Runs inside Blender: imports a character, bakes a clip onto it with the example, and saves where its bones go."""

import runpy
import sys

import bpy
import numpy

# Blender 3.4's importers use names that NumPy 1.24 removed.
numpy.bool = bool
packages, example, character, clip, output = sys.argv[sys.argv.index("--") + 1 :]
sys.path.append(packages)
bpy.ops.wm.read_factory_settings(use_empty=True)
(bpy.ops.import_scene.fbx if character.endswith(".fbx") else bpy.ops.import_scene.gltf)(filepath=character)
(armature,) = (item for item in bpy.data.objects if item.type == "ARMATURE")
scene = bpy.context.scene
scene.render.fps, scene.render.fps_base = 30, 1
runpy.run_path(example)["bake_onto"](armature, clip)
first, last = map(int, armature.animation_data.action.frame_range)
places = []
for frame in range(first, last + 1):
    scene.frame_set(frame)
    places.append([armature.matrix_world @ bone.head for bone in armature.pose.bones])
numpy.savez(output, names=[bone.name for bone in armature.pose.bones], places=places)
