#pragma once

#include "rigbake/anim/pose.hpp"

namespace rigbake {

/// Calls `visit(pose)` on about `count` frames that are spread over a file's clips.
template <class Visit>
void sample_clips(const Skeleton& skeleton, const std::vector<Clip>& clips, int count, Visit visit) {
    constexpr std::size_t kMostClips = 8;
    const int each = std::max(count / static_cast<int>(std::clamp<std::size_t>(clips.size(), 1, kMostClips)), 1);
    for (std::size_t i = 0; i < clips.size(); i += (clips.size() - 1) / kMostClips + 1) {
        Pose pose(skeleton, clips[i]);
        const int own = std::min(each, clips[i].frames);
        for (int k = 0; k < own; ++k) {
            pose.seek(static_cast<int>((k + 0.5) / own * clips[i].frames));
            visit(pose);
        }
    }
}

}  // namespace rigbake
