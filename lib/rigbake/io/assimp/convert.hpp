#pragma once

#include <assimp/scene.h>

#include <string>
#include <vector>

#include "rigbake/base/text.hpp"
#include "rigbake/maths/maths.hpp"

namespace rigbake {

/// The name under which Assimp is given every file.
constexpr std::string_view kAssimpFileStem = "$$$input$$$";

[[nodiscard]] inline Vec3f to_vector(const aiVector3D& v) {
    return {v.x, v.y, v.z};
}

[[nodiscard]] inline Affine to_affine(const aiMatrix4x4& m) {
    return {Mat3(m.a1, m.b1, m.c1, m.a2, m.b2, m.c2, m.a3, m.b3, m.c3), Vec3(m.a4, m.b4, m.c4)};
}

[[nodiscard]] inline std::string to_text(const aiString& text) {
    return valid_utf8(text.C_Str());
}

/// Depth first, which is the order of the imported skeleton's joints.
[[nodiscard]] inline std::vector<const aiNode*> nodes_in_order(const aiScene& scene) {
    std::vector<const aiNode*> order;
    for (std::vector<const aiNode*> pending{scene.mRootNode}; !pending.empty();) {
        const aiNode* node = order.emplace_back(pending.back());
        pending.pop_back();
        for (unsigned i = node->mNumChildren; i-- > 0;) pending.push_back(node->mChildren[i]);
    }
    return order;
}

}  // namespace rigbake
