"""Bakes a clip onto the selected armature, as a new action. Set CLIP, and run this in Blender's text editor."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

import rigbake

CLIP = "//walk.fbx"  # Beside the .blend file.
Y_UP_TO_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def character_of(armature: bpy.types.Object) -> rigbake.Character:
    """The armature at rest with its meshes, from which rigbake reads the body's shape."""
    for item in bpy.context.view_layer.objects:
        item.select_set(item == armature or item.find_armature() == armature)
    position, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "character.glb")
            bpy.ops.export_scene.gltf(
                filepath=str(path), use_selection=True, export_animations=False, export_materials="NONE"
            )
            return rigbake.Character(path)
    finally:
        armature.data.pose_position = position


def bake_onto(armature: bpy.types.Object, path: str) -> None:
    if armature is None or armature.type != "ARMATURE":
        raise RuntimeError("select an armature first")
    scene = bpy.context.scene
    result = rigbake.bake(path, target=character_of(armature), fps=scene.render.fps / scene.render.fps_base)
    print(*result.warnings, sep="\n")
    to_armature = np.linalg.inv(armature.matrix_world) @ Y_UP_TO_Z_UP
    from_rest = np.linalg.inv(to_armature @ result.skeleton.world_matrices())
    for clip in result.clips:
        if armature.animation_data_create().action:
            armature.animation_data.action.use_fake_user = True  # Blender would not save an action that nothing uses.
        armature.animation_data.action = bpy.data.actions.new(clip.name)
        # How far each joint has moved from its rest, which does not depend on the bones' own axes.
        for frame, moves in enumerate(to_armature @ clip.world_matrices() @ from_rest, scene.frame_start):
            moved = dict(zip(result.skeleton.names, moves))
            poses = {bone.name: Matrix(moved[bone.name]) @ bone.matrix_local for bone in armature.data.bones}
            for posed in armature.pose.bones:
                bone, parent = posed.bone, posed.bone.parent
                above = parent and {"parent_matrix": poses[parent.name], "parent_matrix_local": parent.matrix_local}
                local = bone.convert_local_to_pose(poses[bone.name], bone.matrix_local, invert=True, **(above or {}))
                posed.rotation_mode = "QUATERNION"
                posed.location, rotation, posed.scale = local.decompose()
                rotation.make_compatible(posed.rotation_quaternion)
                posed.rotation_quaternion = rotation
                for channel in ("location", "rotation_quaternion", "scale"):
                    posed.keyframe_insert(channel, frame=frame, group=bone.name)


if __name__ == "__main__":
    bake_onto(bpy.context.active_object, bpy.path.abspath(CLIP))
