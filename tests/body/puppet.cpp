#include "body/puppet.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

void add_box(Mesh& mesh, const Vec3& low, const Vec3& high) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const double z : {low.z, high.z}) {
        for (const double y : {low.y, high.y}) {
            for (const double x : {low.x, high.x}) mesh.positions.emplace_back(x, y, z);
        }
    }
    for (const std::uint32_t corner :
         {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5})
        mesh.corners.push_back(first + corner);
    mesh.triangle_materials.resize(mesh.corners.size() / 3, -1);
}

}  // namespace

Puppet::Puppet() : places_(2, Vec3(0)) {
    skeleton_.joints = {{"skin", kNoJoint, {}, false, true}, {"Armature", kNoJoint, {}, false, false}};
    model_.meshes.emplace_back().joint = 0;
}

Puppet& Puppet::chain(const std::string& parent, const std::vector<std::string>& names,
                      const std::vector<Vec3>& points) {
    constexpr double kHalfWidth = 0.04;
    for (const auto& [side, x] : {std::pair{"Left", 1.0}, {"Right", -1.0}}) {
        const Vec3 mirror(x, 1, 1);
        int above = find_joint(skeleton_, parent.empty() ? "Armature" : replace_all(parent, "@", side));
        for (std::size_t i = 0; i < names.size(); ++i) {
            const std::string name = replace_all(replace_all(names[i], "@", side), "~", "");
            const Vec3 from = points.at(i) * mirror;
            skeleton_.joints.push_back({name, above, {from - places_[above]}, true, false});
            places_.push_back(from);
            above = skeleton_.size() - 1;
            model_.meshes[0].bones.push_back({above, {Mat3(1), -from}});
            if (names[i].starts_with('~')) continue;
            const Vec3 to = points.at(i + 1) * mirror;
            box(name, glm::min(from, to) - Vec3(kHalfWidth, 0, kHalfWidth),
                glm::max(from, to) + Vec3(kHalfWidth, 0, kHalfWidth));
        }
        if (names[0].find('@') == std::string::npos) break;
    }
    return *this;
}

Puppet& Puppet::box(const std::string& bone, const Vec3& low, const Vec3& high) {
    Mesh& skin = model_.meshes[0];
    add_box(skin, low, high);
    const auto own = std::ranges::find(skin.bones, find_joint(skeleton_, bone), &SkinBone::joint);
    skin.influences.resize(skin.positions.size(), {{static_cast<int>(own - skin.bones.begin()), 1}});
    return *this;
}

Puppet& Puppet::loose_box(const std::string& name, const Vec3& low, const Vec3& high) {
    Mesh& mesh = model_.meshes.emplace_back();
    mesh.joint = skeleton_.size();
    add_box(mesh, low, high);
    skeleton_.joints.push_back({name, kNoJoint, {}, false, true});
    places_.emplace_back(0);
    return *this;
}

Puppet& Puppet::rigid_box(const std::string& name, const std::string& bone, const Vec3& low, const Vec3& high) {
    loose_box(name, low, high);
    Joint& node = skeleton_.joints.back();
    node.parent = find_joint(skeleton_, bone);
    node.rest.translation = -places_[node.parent];
    return *this;
}

Puppet& Puppet::name_skin(const std::string& name) {
    skeleton_.joints[0].name = name;
    return *this;
}

Path Puppet::saved() const {
    Asset asset;
    asset.skeleton = skeleton_;
    asset.imported = std::make_shared<Model>(model_);
    return save(asset);
}

Baked walk_on(const Path& target) {
    return bake(save(sample_clip("tall", "walk").asset),
                fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(target)));
}

}  // namespace rigbake
