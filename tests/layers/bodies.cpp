#include "layers/bodies.hpp"
#include <random>

namespace rigbake {

void put_under(Loaded& loaded, const Transform& top) {
    Model model = read_model(loaded.asset, ModelParts::everything, loaded.notes);
    for (Mesh& mesh : model.meshes) {
        ++mesh.joint;
        for (SkinBone& bone : mesh.bones) ++bone.joint;
    }
    loaded.asset.imported = std::make_shared<Model>(std::move(model));
    loaded.asset.gltf.reset();
    std::vector<Joint>& joints = loaded.asset.skeleton.joints;
    for (Joint& joint : joints) ++joint.parent;
    joints.insert(joints.begin(), {"Armature", kNoJoint, top});
    for (Clip& clip : loaded.asset.clips) clip.tracks.insert(clip.tracks.begin(), Track());
}

void reparent(Loaded& loaded, const std::string& joint, const std::string& parent) {
    const Loaded before = loaded;
    const int j = loaded.joint(joint);
    const int p = loaded.joint(parent);
    Skeleton& skeleton = loaded.asset.skeleton;
    skeleton.joints[j].parent = p;
    skeleton.joints[j].rest = decompose(inverse(before.character.rest[p]) * before.character.rest[j]);
    for (int f = 0; f < loaded.frames(); ++f) {
        const Transform local = decompose(inverse(before.world(parent, f)) * before.world(joint, f));
        set_translation(skeleton, loaded.asset.clips[0], j, f, local.translation);
        set_rotation(skeleton, loaded.asset.clips[0], j, f, local.rotation);
    }
}

void randomise_bone_axes(Loaded& loaded, int seed) {
    std::mt19937 random(seed);
    const auto number = [&] { return static_cast<double>(random()) / std::mt19937::max() - 0.5; };
    Asset& asset = loaded.asset;
    Model model = read_model(asset, ModelParts::everything, loaded.notes);
    std::vector<Quat> turns;
    for (int j = 0; j < asset.skeleton.size(); ++j) {
        Joint& joint = asset.skeleton.joints[j];
        const Quat own = turns.emplace_back(joint.is_bone ? glm::normalize(Quat{number(), number(), number(), number()})
                                                          : kNoRotation);
        const Quat back = joint.parent == kNoJoint ? kNoRotation : glm::conjugate(turns[joint.parent]);
        joint.rest = {back * joint.rest.translation, back * joint.rest.rotation * own, joint.rest.scale};
        for (Vec3f& t : asset.clips[0].tracks[j].translation.values) t = back * Vec3(t);
        for (Quatf& r : asset.clips[0].tracks[j].rotation.values) r = back * Quat(r) * own;
    }
    for (Mesh& mesh : model.meshes) {
        for (SkinBone& bone : mesh.bones)
            bone.inverse_bind = Affine{glm::mat3_cast(glm::conjugate(turns[bone.joint]))} * bone.inverse_bind;
    }
    asset.imported = std::make_shared<Model>(std::move(model));
    asset.gltf.reset();
}

Loaded posed_sample(const std::string& name, double seconds,
                    const std::function<void(const Loaded&, PoseEditor&, double)>& edit) {
    return sample_clip(name, "idle", [&](Loaded& loaded) {
        Clip& clip = loaded.asset.clips[0] = make_clip("posed", seconds, 30, loaded.asset.skeleton.size());
        PoseEditor pose(loaded.asset.skeleton, clip);
        for (int f = 0; f < clip.frames; ++f) {
            pose.seek(f);
            edit(loaded, pose, clip.time(f));
        }
    });
}

std::vector<Variant> variants_of(const std::string& clip) {
    const Loaded tall = sample_clip("tall", clip);
    const auto edited = [&](const std::function<void(Loaded&)>& edit) {
        Loaded loaded = tall;
        edit(loaded);
        return load(save(loaded.asset, false));
    };
    const auto in_centimetres = [](Loaded& l) {
        const Quat z_up = glm::angleAxis(kPi / 2, kLeft);
        for (int j = 0; j < l.asset.skeleton.size(); ++j) {
            Transform& rest = l.asset.skeleton.joints[j].rest;
            const Quat turn = l.asset.skeleton[j].parent == kNoJoint ? z_up : kNoRotation;
            rest = {turn * rest.translation * 100.0, turn * rest.rotation, rest.scale};
            for (Vec3f& t : l.asset.clips[0].tracks[j].translation.values) t = turn * Vec3(t) * 100.0;
            for (Quatf& r : l.asset.clips[0].tracks[j].rotation.values) r = turn * Quat(r);
        }
        put_under(l, {Vec3(0), glm::conjugate(z_up), Vec3(0.01)});
    };
    const auto both = [](const std::vector<std::pair<std::string, std::string>>& moves) {
        return [moves](Loaded& l) {
            for (const auto& [part, parent] : moves) {
                reparent(l, "Left" + part, parent);
                reparent(l, "Right" + part, parent);
            }
        };
    };
    return {{"tall", tall},
            {"stocky", sample_clip("stocky", clip)},
            {"scaled armature", edited(in_centimetres)},
            {"facing -Z", edited([](Loaded& l) {
                 put_under(l, {Vec3(0), yaw_rotation(kPi), Vec3(1)});
             })},
            {"detached feet", edited(both({{"Foot", "Hips"}}))},
            {"biped", edited(both({{"UpLeg", "Spine"}, {"Shoulder", "Neck"}}))}};
}

double fastest_turn_deg(const Loaded& loaded, const std::string& joint) {
    double fastest = 0;
    for (int f = 1; f < loaded.frames(); ++f)
        fastest = std::max(fastest, angle_between(loaded.rotation(joint, f - 1), loaded.rotation(joint, f)));
    return fastest / kDegree;
}

double bend_deg(const Loaded& loaded, const std::string& side, const std::string& limb, int frame) {
    const Vec3 middle = loaded.position(side + "_lower_" + limb, frame);
    const Vec3 end = loaded.position(side + (limb == "leg" ? "_foot" : "_hand"), frame);
    return angle_between(middle - loaded.position(side + "_upper_" + limb, frame), end - middle) / kDegree;
}

double seam_deg(const Loaded& loaded) {
    double worst = 0;
    for (int j = 0; j < loaded.asset.skeleton.size(); ++j) {
        const auto at = [&](int frame) { return local_at(loaded.asset.skeleton, loaded.clip(), j, frame).rotation; };
        worst = std::max(worst, angle_between(at(0), at(loaded.frames() - 1)));
    }
    return worst / kDegree;
}

}  // namespace rigbake
