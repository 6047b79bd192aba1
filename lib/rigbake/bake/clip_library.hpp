#pragma once

#include "rigbake/bake/pipeline.hpp"

namespace rigbake {

/// The clips that a sequence may play besides those being baked, and how their sources are judged.
class ClipLibrary {
public:
    /// All must outlive it, and the source must keep its clips.
    ClipLibrary(const Pipeline& pipeline, const Subject& source, const MotionLoader& load)
        : pipeline_(pipeline), source_(source), load_(load) {}

    /// On the anatomical skeleton of the character that is baked. Throws a UsageError if it is not there, or cannot be
    /// carried to that character.
    [[nodiscard]] BakedClip borrow(const ClipRef& reference, Notes& notes);

    /// The worst of each fault that any of these clips has as it was read.
    [[nodiscard]] Verdict judge(const std::vector<ClipOrigin>& origins);

private:
    const Subject& subject_of(const std::optional<Path>& file);

    const Pipeline& pipeline_;
    const Subject& source_;
    const MotionLoader& load_;
    std::map<Path, Subject> files_;
};

}  // namespace rigbake
