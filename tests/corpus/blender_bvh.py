"""Runs inside Blender: imports each BVH, and prints where its joints are on a frame, in metres with +Y up."""

import builtins
import json
import sys

import bpy

frame, *files = sys.argv[sys.argv.index("--") + 1 :]
# Blender 3.4's importer opens its file in a mode that Python 3.11 removed.
plain_open = builtins.open
builtins.open = lambda file, mode="r", *rest, **named: plain_open(file, mode.replace("U", ""), *rest, **named)

for file in files:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_anim.bvh(filepath=file, global_scale=0.01, frame_start=1)
    bpy.context.scene.frame_set(1 + int(frame))
    armature = bpy.context.object
    heads = {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
    print("RESULT", json.dumps({name: [head.x, head.z, -head.y] for name, head in heads.items()}))
