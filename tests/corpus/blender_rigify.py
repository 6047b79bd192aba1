"""Run by Blender: generates Rigify's human, skins it, and exports it four ways into the folder that is given."""

import sys
from pathlib import Path

import addon_utils
import bpy
from mathutils import Matrix

folder = Path(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
addon_utils.enable("rigify", default_set=True)
bpy.ops.object.armature_basic_human_metarig_add()
metarig = bpy.context.object
bpy.ops.pose.rigify_generate()
rig = bpy.context.object
bpy.data.objects.remove(metarig)

# A box round each deform bone.
bones = [bone for bone in rig.data.bones if bone.use_deform]
corners = [(x, y, z) for x in (-0.015, 0.015) for y in (0, 1) for z in (-0.015, 0.015)]
sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
points = [
    bone.matrix_local @ Matrix.Translation((x, y * bone.length, z)).translation for bone in bones for x, y, z in corners
]
mesh = bpy.data.meshes.new("body")
mesh.from_pydata(points, [], [[8 * i + corner for corner in side] for i in range(len(bones)) for side in sides])
body = bpy.data.objects.new("body", mesh)
bpy.context.scene.collection.objects.link(body)
for i, bone in enumerate(bones):
    body.vertex_groups.new(name=bone.name).add(range(8 * i, 8 * i + 8), 1, "REPLACE")
body.parent = rig
body.modifiers.new("skin", "ARMATURE").object = rig

for selected in (rig, body):
    selected.select_set(True)
for name, deform_only in (("all_bones", False), ("deform_only", True)):
    stem = str(folder / name)
    bpy.ops.export_scene.gltf(filepath=stem + ".glb", use_selection=True, export_def_bones=deform_only)
    bpy.ops.export_scene.fbx(
        filepath=stem + ".fbx", use_selection=True, use_armature_deform_only=deform_only, bake_anim=False
    )
