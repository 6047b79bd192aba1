#include "rigbake/bake/motion_files.hpp"

#include "rigbake/bake/source.hpp"

namespace rigbake {

const Motion& MotionFiles::operator()(const Path& path) {
    const std::lock_guard lock(mutex_);
    if (const auto known = files_.find(path); known != files_.end()) return known->second.motion;
    ReadOptions options = options_;
    options.fps.reset();
    Asset asset = read_asset(path, options, ignored_);
    File& file = files_[path];
    file.asset = std::move(asset);
    Motion& motion = file.motion = {path_text(path), file.asset.skeleton, file.asset.clips, {}, {}, &file.asset};
    // A file with no clips stands for its node pose, so that a prop or a marker can be a target.
    if (motion.clips.empty()) motion.clips.push_back(make_clip("", 0, 30, motion.skeleton.size()));
    motion.character = [this, &file]() -> const Character& {
        const std::lock_guard held(mutex_);
        if (!file.character) file.character = characterise_asset(file.asset, {}, ignored_);
        return *file.character;
    };
    motion.terrain = [this, &file] {
        const std::lock_guard held(mutex_);
        if (!file.terrain) {
            file.terrain = std::make_shared<const Terrain>(
                make_terrain(file.asset.skeleton, read_model(file.asset, ModelParts::everything, ignored_)));
        }
        return file.terrain;
    };
    return motion;
}

}  // namespace rigbake
