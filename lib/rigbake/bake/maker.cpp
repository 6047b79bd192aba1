// Each place is recorded twice. From the output folder, it is found again in a fresh checkout; in full, it is found
// again after the output folder alone has moved.

#include "rigbake/bake/maker.hpp"

#include <nlohmann/json.hpp>

#include "rigbake/bake/cache_entry.hpp"
#include "rigbake/base/system.hpp"
#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

Json describe_place(const Path& path, const Path& folder) {
    if (path.empty()) return {};
    const Path real = real_path(path);
    return {{"full", encode_percent(path_text(real))}, {"relative", stored_path(real, real_path(folder))}};
}

bool is_same_place(const Json& recorded, const Json& now) {
    if (recorded.is_null() || now.is_null()) return recorded == now;
    return recorded.at("full") == now["full"] || recorded.at("relative") == now["relative"];
}

Json describe_patterns(const Maker& maker) {
    std::set<std::string> patterns;
    for (const std::string& pattern : maker.clip_patterns) patterns.insert(encode_percent(lower_case(pattern)));
    return patterns;
}

}  // namespace

Json describe_maker(const Maker& maker, const std::vector<const Job*>& jobs) {
    Json inputs = Json::array();
    for (const Job* job : jobs) {
        inputs.push_back(
            {{"root", describe_place(job->root, maker.folder)}, {"within", stored_path(job->input, job->root)}});
    }
    return {{"config", describe_place(maker.config, maker.folder)},
            {"target", describe_place(maker.target, maker.folder)},
            {"clips", describe_patterns(maker)},
            {"inputs", std::move(inputs)}};
}

std::optional<std::vector<Path>> inputs_if_same(const Json& description, const Maker& maker,
                                                const std::set<Path>& roots) {
    if (description.at("clips") != describe_patterns(maker) ||
        !is_same_place(description.at("config"), describe_place(maker.config, maker.folder)) ||
        !is_same_place(description.at("target"), describe_place(maker.target, maker.folder)))
        return std::nullopt;
    std::vector<Path> inputs;
    for (const Json& input : description.at("inputs")) {
        const auto root = std::find_if(roots.begin(), roots.end(), [&](const Path& candidate) {
            return is_same_place(input.at("root"), describe_place(candidate, maker.folder));
        });
        if (root == roots.end()) return std::nullopt;
        const Path now = restored_path(input.at("within"), real_path(*root));
        // Outputs that were moved into a project of the same layout still belong to the inputs that they left behind.
        const Path then = restored_path(input.at("within"), restored_path(input["root"].at("full"), {}));
        if (!is_file(now) && is_file(then)) return std::nullopt;
        inputs.push_back(now);
    }
    return inputs;
}

Path place_of(const Job& job) {
    return restored_path(stored_path(job.input, job.root), real_path(job.root));
}

}  // namespace rigbake
