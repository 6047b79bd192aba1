"""Runs inside Blender: imports each file, and prints how far its bones move in its first clip, and its meshes."""

import json
import sys

import bpy
import numpy

# Blender 3.4's importers use names that NumPy 1.24 removed.
numpy.bool = bool
WITH_SKIN = "--skin" in sys.argv


def import_file(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, use_custom_props=False)
    else:
        bpy.ops.import_scene.gltf(filepath=path)


def bone_positions(frame):
    bpy.context.scene.frame_set(frame)
    armatures = [item for item in bpy.data.objects if item.type == "ARMATURE"]
    return numpy.array([a.matrix_world @ bone.head for a in armatures for bone in a.pose.bones]).reshape(-1, 3)


def skin_bounds() -> list[float]:
    """The corners of the box around all skinned vertices on the first frame."""
    # The FBX importer connects a bone that starts at its parent's tail, and Blender then ignores its position keys.
    for armature in [item for item in bpy.data.objects if item.type == "ARMATURE"]:
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in armature.data.edit_bones:
            bone.use_connect = False
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.frame_set(int(min((action.frame_range[0] for action in bpy.data.actions), default=0)))
    graph = bpy.context.evaluated_depsgraph_get()
    skinned = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH" and item.find_armature()]
    points = numpy.array([item.matrix_world @ v.co for item in skinned for v in item.data.vertices]).reshape(-1, 3)
    return [*points.min(axis=0), *points.max(axis=0)] if len(points) else []


for file in sys.argv[sys.argv.index("--skin" if WITH_SKIN else "--") + 1 :]:
    import_file(file)
    moved = float(numpy.abs(bone_positions(8) - bone_positions(2)).max(initial=0))
    counts = {"meshes": len(bpy.data.meshes), "actions": len(bpy.data.actions)}
    print("RESULT", json.dumps({"file": file, "moved": moved, "skin": skin_bounds() if WITH_SKIN else [], **counts}))
