#include "rigbake/io/fbx/document.hpp"
#include "rigbake/io/fbx/fbx.hpp"
#include "rigbake/io/gltf/gltf.hpp"

namespace rigbake {

void add_joint_above(Asset& asset, int joint, const std::string& name) {
    const auto moved = [&](int& index) { index += index >= joint ? 1 : 0; };
    insert_joint_above(asset.skeleton, joint, name);
    if (asset.gltf) asset.gltf = gltf::with_joint_above(*asset.gltf, joint, name);
    if (asset.fbx) {
        asset.fbx = fbx::with_joint_above(*asset.fbx, joint, name);
        asset.skeleton.joints[joint].rest = asset.fbx->skeleton[joint].rest;
    }
    if (asset.imported) {
        Model model = *asset.imported;
        for (Mesh& mesh : model.meshes) {
            moved(mesh.joint);
            for (SkinBone& bone : mesh.bones) moved(bone.joint);
        }
        asset.imported = std::make_shared<Model>(std::move(model));
    }
    for (auto& entry : asset.declared_roles) moved(entry.second);
    // The new joint may have taken over the change to +Y up, which its child then no longer makes.
    const Quat back = glm::conjugate(asset.skeleton[joint].rest.rotation);
    const double flip = asset.skeleton[joint].rest.scale.x;
    Transform& rest = asset.skeleton.joints[joint + 1].rest;
    rest = {back * rest.translation * flip, back * rest.rotation, rest.scale * flip};
    for (Clip& clip : asset.clips) {
        Track& track = *(clip.tracks.emplace(clip.tracks.begin() + joint) + 1);
        for (Vec3f& translation : track.translation.values) translation = back * Vec3(translation) * flip;
        for (Quatf& rotation : track.rotation.values) rotation = Quatf(back * Quat(rotation));
        for (Vec3f& scale : track.scale.values) scale *= flip;
        for (Curve& curve : clip.curves) moved(curve.morph_joint);
    }
}

}  // namespace rigbake
