#include "rigbake/retarget/morphs.hpp"

#include <set>

namespace rigbake {
namespace {

struct Driver {
    const Curve* curve = nullptr;
    std::size_t component = 0;
};

Driver find_driver(const std::vector<Curve>& curves, const Model& source, const Mesh& mesh, const MorphTarget& morph) {
    Driver found;
    for (const Mesh& other : source.meshes) {
        const auto curve =
            std::find_if(curves.begin(), curves.end(), [&](const Curve& c) { return c.morph_joint == other.joint; });
        for (std::size_t c = 0; curve != curves.end() && c < std::min(other.morphs.size(), curve->components.size());
             ++c) {
            if (other.morphs[c].name != morph.name) continue;
            if (other.name == mesh.name) return {&*curve, c};
            // The names that are made up for nameless morphs say nothing across meshes.
            if (found.curve == nullptr && !morph.name.starts_with("target_")) found = {&*curve, c};
        }
    }
    return found;
}

}  // namespace

std::vector<Curve> carry_morphs(const std::vector<Curve>& curves, const Model& source, const Model& target,
                                const Skeleton& target_skeleton, std::vector<std::string>& lost) {
    std::vector<Curve> carried;
    std::set<const Curve*> used;
    for (const Mesh& mesh : target.meshes) {
        Curve curve{mesh.joint, target_skeleton[mesh.joint].name + " morph weights"};
        bool driven = false;
        for (const MorphTarget& morph : mesh.morphs) {
            const Driver driver = find_driver(curves, source, mesh, morph);
            curve.components.push_back(driver.curve != nullptr ? driver.curve->components[driver.component]
                                                               : Channel<float>{{morph.weight}});
            driven = driven || driver.curve != nullptr;
            used.insert(driver.curve);
        }
        if (driven) carried.push_back(std::move(curve));
    }
    for (const Curve& curve : curves) {
        if (!used.contains(&curve) && std::find(lost.begin(), lost.end(), curve.name) == lost.end())
            lost.push_back(curve.name);
    }
    return carried;
}

}  // namespace rigbake
