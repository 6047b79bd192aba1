#pragma once

#include "rigbake/body/roles/detect.hpp"

namespace rigbake {

/// One of several characters in a file.
struct BodyInFile {
    int top = kNoJoint;  ///< All of it hangs from here, and nothing of the others does.
    int hips = kNoJoint;
    bool skinned = false;
};

/// Every whole body in the file, the skinned ones first; none unless there are at least two.
[[nodiscard]] std::vector<BodyInFile> find_bodies(const RigEvidence& evidence);

/// The skeleton with the joints under `tops` made nameless, loose and no bones, so that nothing finds a role in them.
/// Indices stay as they are.
[[nodiscard]] Skeleton without_branches(Skeleton skeleton, const std::vector<int>& tops);

/// Without the meshes that move only with joints under `tops`.
[[nodiscard]] Model without_meshes_under(Model skin, const Skeleton& skeleton, const std::vector<int>& tops);

}  // namespace rigbake
