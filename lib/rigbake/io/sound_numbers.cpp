#include "rigbake/io/sound_numbers.hpp"

#include "rigbake/base/limits.hpp"

namespace rigbake {
namespace {

template <class Vector>
bool has_only_finite(const Vector& v) {
    for (int c = 0; c < Vector::length(); ++c) {
        if (!std::isfinite(v[c])) return false;
    }
    return true;
}

[[noreturn]] void refuse_vertex(const Mesh& mesh, std::size_t vertex, std::string_view what) {
    fail("mesh \"{}\", vertex {}: its {} is NaN or infinite; mend it, and export the file again", mesh.name, vertex,
         what);
}

template <class Vector>
void require_finite(const Mesh& mesh, const std::vector<Vector>& values, std::string_view what) {
    const auto found = std::ranges::find_if_not(values, has_only_finite<Vector>);
    if (found != values.end()) refuse_vertex(mesh, found - values.begin(), what);
}

void require_sound_skin(const Mesh& mesh, const Skeleton& skeleton) {
    for (const SkinBone& bone : mesh.bones) {
        const auto& [basis, position] = bone.inverse_bind;
        // As floats, which is how glTF stores them.
        if (std::ranges::all_of(std::array<Vec3f, 4>{basis[0], basis[1], basis[2], position}, has_only_finite<Vec3f>))
            continue;
        fail(R"(mesh "{}": the bind matrix of "{}" is NaN or infinite; bind the skin again, and export it)", mesh.name,
             skeleton[bone.joint].name);
    }
    for (std::size_t v = 0; v < mesh.influences.size(); ++v) {
        for (const Influence& influence : mesh.influences[v]) {
            if (!std::isfinite(influence.weight)) refuse_vertex(mesh, v, "skin weight");
        }
    }
}

/// A mesh's own unit may be any, so its vertices are measured in the world, under each joint that moves them.
void require_within_reach(const Mesh& mesh, const std::vector<Affine>& world) {
    std::vector<Affine> to_world;
    for (const SkinBone& bone : mesh.bones) to_world.push_back(world[bone.joint] * bone.inverse_bind);
    for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
        const auto require_near = [&](const Affine& place) {
            const double distance = glm::length(place * Vec3(mesh.positions[v]));
            if (distance <= limits::kFarthestM) return;
            fail(
                "mesh \"{}\", vertex {}: it is {:.3g} m from the origin, past the limit of {:g} m; mend it, and export "
                "the file again",
                mesh.name, v, distance, limits::kFarthestM);
        };
        if (mesh.bones.empty() || v >= mesh.influences.size() || mesh.influences[v].empty()) {
            require_near(mesh.bones.empty() ? world[mesh.joint] : to_world[0]);
            continue;
        }
        for (const Influence& influence : mesh.influences[v]) require_near(to_world[influence.bone]);
    }
}

}  // namespace

void require_sound_motion(const Asset& asset, bool keys_too) {
    const std::vector<Affine> world = rest_world(asset.skeleton);
    std::vector<int> depths;
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        const int parent = asset.skeleton[j].parent;
        if (depths.emplace_back(parent == kNoJoint ? 1 : depths[parent] + 1) > limits::kTreeDepth) {
            fail("node \"{}\" is deeper in the hierarchy than the limit of {}; export only the character",
                 asset.skeleton[j].name, limits::kTreeDepth);
        }
        const Vec3 probe = world[j] * Vec3(1);
        if (!(glm::length(probe) < 1e30)) {
            fail("node \"{}\": its transform is not finite; reset it and export again", asset.skeleton[j].name);
        }
    }
    for (const Clip& clip : asset.clips) {
        const std::string place = keys_too ? find_non_finite(asset.skeleton, clip) : "";
        if (!place.empty()) fail("clip \"{}\", {}: a key is NaN or infinite; mend or delete it", clip.name, place);
    }
}

void require_sound_model(const Model& model, const Skeleton& skeleton) {
    const std::vector<Affine> world = rest_world(skeleton);
    for (const Mesh& mesh : model.meshes) {
        require_finite(mesh, mesh.positions, "position");
        require_finite(mesh, mesh.normals, "normal");
        require_finite(mesh, mesh.colours, "colour");
        for (const std::vector<Vec2f>& uvs : mesh.uv_sets) require_finite(mesh, uvs, "UV");
        for (const MorphTarget& morph : mesh.morphs) {
            require_finite(mesh, morph.offsets, fmt::format("offset in morph target \"{}\"", morph.name));
            if (!std::isfinite(morph.weight))
                fail(
                    R"(mesh "{}": the weight of morph target "{}" is NaN or infinite; reset it, and export the file again)",
                    mesh.name, morph.name);
        }
        require_sound_skin(mesh, skeleton);
        require_within_reach(mesh, world);
    }
    for (const Material& material : model.materials) {
        if (has_only_finite(material.colour) && has_only_finite(material.emissive) &&
            has_only_finite(Vec2f(material.metallic, material.roughness)))
            continue;
        fail("material \"{}\": a colour or a factor is NaN or infinite; mend it, and export the file again",
             material.name);
    }
}

}  // namespace rigbake
