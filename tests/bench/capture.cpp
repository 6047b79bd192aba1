#include "capture.hpp"

namespace rigbake::bench {

Subject make_capture(int frames, double fps, int clips) {
    Notes notes;
    Subject subject{read_source(path_from_text(RIGBAKE_SOURCE_DIR) / "samples/tall.glb", {}, notes), {}};
    Asset& asset = subject.asset;
    const Rig rig = characterise_asset(asset, {}, notes).rig;
    asset.imported = std::make_shared<Model>(read_model(asset, ModelParts::everything, notes));
    asset.gltf.reset();
    Skeleton& skeleton = asset.skeleton;
    for (int added = 0; skeleton.size() < kJoints; ++added) {
        const int parent = added % 3 == 0 ? rig.sides.at(added % 2).hand : skeleton.size() - 1;
        skeleton.joints.push_back({fmt::format("Extra{}", added), parent, {kUp * 0.02}, true});
    }
    Clip walk = asset.clips[0];
    walk.tracks.resize(kJoints);
    const std::vector<Vec3f>& path = walk.tracks[rig.hips].translation.values;
    Clip clip = make_clip("", (frames - 1) / fps, fps, kJoints);
    for (int j = 0; j < kJoints; ++j) {
        for (int f = 0; f < frames && !skeleton[j].has_mesh; ++f) {
            const double cycles = std::floor(clip.time(f) / walk.duration);
            const Transform local = local_at_time(skeleton, walk, j, clip.time(f) - cycles * walk.duration);
            const double wobble = std::sin(1.7 * clip.time(f) + j);
            const Vec3 travel = j == rig.hips ? Vec3(path.back() - path.front()) * cycles : Vec3(0);
            set_translation(skeleton, clip, j, f, local.translation + travel + kUp * (1e-4 * wobble));
            set_rotation(skeleton, clip, j, f, local.rotation * rotation_about(kLeft, 0.003 * wobble));
        }
    }
    asset.clips.assign(clips - 1, clips > 1 ? clip : Clip());
    asset.clips.push_back(std::move(clip));
    for (int c = 0; c < clips; ++c) asset.clips[c].name = fmt::format("take{}", c);
    subject.character = characterise_asset(asset, {}, notes);
    return subject;
}

const Subject& short_capture() {
    static const Subject subject = make_capture(600, 30, 1);
    return subject;
}

}  // namespace rigbake::bench
