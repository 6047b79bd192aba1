#include "rigbake/retarget/morphs.hpp"

#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/retarget/like_names.hpp"

namespace rigbake {
namespace {

struct Driver {
    const Curve* curve = nullptr;
    std::size_t component = 0;
};

Driver find_driver(const std::vector<Curve>& curves, const Model& source, const Mesh& mesh, const std::string& name,
                   bool any_mesh) {
    Driver found;
    for (const Mesh& other : source.meshes) {
        const auto curve =
            std::find_if(curves.begin(), curves.end(), [&](const Curve& c) { return c.morph_joint == other.joint; });
        for (std::size_t c = 0; curve != curves.end() && c < std::min(other.morphs.size(), curve->components.size());
             ++c) {
            if (other.morphs[c].name != name) continue;
            if (other.name == mesh.name) return {&*curve, c};
            if (found.curve == nullptr && any_mesh) found = {&*curve, c};
        }
    }
    return found;
}

std::vector<std::string> morph_names(const Model& model) {
    std::set<std::string> names;
    for (const Mesh& mesh : model.meshes) {
        for (const MorphTarget& morph : mesh.morphs) names.insert(morph.name);
    }
    return {names.begin(), names.end()};
}

/// The names that are made up for nameless morphs say nothing across meshes.
bool is_made_up(const std::string& name) {
    return name.starts_with("target_");
}

}  // namespace

MorphPairs pair_morphs(const Character& source, const Model& source_model, const Model& target_model,
                       TransferSettings& settings) {
    const std::vector<std::string> theirs = morph_names(source_model);
    const std::vector<std::string> own = morph_names(target_model);
    MorphPairs pairs;
    std::set<std::string> mapped;
    std::erase_if(settings.map, [&](const std::pair<JointRef, JointRef>& entry) {
        const auto& [from, to] = entry;
        if (!std::ranges::binary_search(theirs, from.name)) return false;
        if (std::ranges::binary_search(own, to.name)) {
            pairs[to.name] = from.name;
            mapped.insert(from.name);
            return true;
        }
        if (find_joint(source.skeleton, from.name) != kNoJoint) return false;
        const std::string suggestion = did_you_mean(to.name, own);
        throw UsageError(
            fmt::format(R"({}: "{}" is a morph, and the target has no morph "{}"{})", to.place, from.name, to.name,
                        suggestion.empty() ? "; it has " + (own.empty() ? "none" : quoted_list(own, 8)) : suggestion));
    });
    const std::vector<int> alike = match_like_names(own, theirs);
    for (std::size_t i = 0; i < own.size(); ++i) {
        if (std::ranges::binary_search(theirs, own[i])) {
            pairs.emplace(own[i], own[i]);
        } else if (alike[i] >= 0 && !is_made_up(own[i]) && !mapped.contains(theirs[alike[i]])) {
            pairs.emplace(own[i], theirs[alike[i]]);
        }
    }
    return pairs;
}

std::vector<Curve> carry_morphs(const std::vector<Curve>& curves, const MorphPairs& pairs, const Model& source,
                                const Model& target, const Skeleton& target_skeleton, std::vector<std::string>& lost) {
    std::vector<Curve> carried;
    std::set<std::string> used;
    for (const Mesh& mesh : target.meshes) {
        Curve curve{mesh.joint, target_skeleton[mesh.joint].name + " morph weights"};
        bool driven = false;
        for (const MorphTarget& morph : mesh.morphs) {
            const auto pair = pairs.find(morph.name);
            const Driver driver = pair == pairs.end()
                                      ? Driver()
                                      : find_driver(curves, source, mesh, pair->second,
                                                    !is_made_up(morph.name) || pair->second != morph.name);
            curve.components.push_back(driver.curve != nullptr ? driver.curve->components[driver.component]
                                                               : Channel<float>{{morph.weight}});
            if (driver.curve != nullptr) used.insert(pair->second);
            driven = driven || driver.curve != nullptr;
        }
        if (driven) carried.push_back(std::move(curve));
    }
    const auto lose = [&](const std::string& name) {
        if (std::ranges::find(lost, name) == lost.end()) lost.push_back(name);
    };
    for (const Curve& curve : curves) {
        const auto mesh = std::ranges::find_if(source.meshes, [&](const Mesh& candidate) {
            return candidate.joint == curve.morph_joint && candidate.morphs.size() == curve.components.size();
        });
        if (mesh == source.meshes.end()) {
            lose(curve.name);
            continue;
        }
        for (std::size_t c = 0; c < curve.components.size(); ++c) {
            const MorphTarget& morph = mesh->morphs[c];
            const auto differs = [&](float weight) { return std::abs(weight - morph.weight) > 1e-3F; };
            if (!used.contains(morph.name) && std::ranges::any_of(curve.components[c].values, differs))
                lose(is_made_up(morph.name) ? curve.name : morph.name);
        }
    }
    return carried;
}

}  // namespace rigbake
