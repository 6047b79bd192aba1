#include "rigbake/bake/declared_springs.hpp"

#include "rigbake/body/hierarchy.hpp"
#include "rigbake/io/gltf/vrm_springs.hpp"

namespace rigbake {

SpringRig read_declared_springs(const Subject& subject, const std::vector<Layer>& layers) {
    const auto swings = [](const Layer& layer) { return std::holds_alternative<SpringLayer>(layer.settings); };
    if (!subject.asset.gltf || std::ranges::none_of(layers, swings)) return {};
    SpringRig rig;
    try {
        rig = gltf::read_vrm_springs(*subject.asset.gltf);
    } catch (const FileError& error) {
        fail("{}: {}", subject.character.file, error.what());
    }
    if (!subject.character.file_hierarchy) return rig;
    const std::vector<int> index = inverse_order(subject.character.file_hierarchy->file_joints);
    for (SpringCollider& collider : rig.colliders) collider.joint = index[collider.joint];
    for (SpringBone& bone : rig.bones) {
        bone.joint = index[bone.joint];
        if (bone.centre != kNoJoint) bone.centre = index[bone.centre];
    }
    return rig;
}

}  // namespace rigbake
