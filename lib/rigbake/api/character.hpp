#pragma once

#include "rigbake/api/convert.hpp"
#include "rigbake/bake/pipeline.hpp"

namespace rigbake::api {

/// A character as one kind of config needs it. Few configs differ: those that add a root, or correct a role.
struct Fitted {
    std::shared_ptr<const Subject> subject;
    Lazy<TargetFit> fit;
    Notes notes;
};

struct Character::State {
    /// Reads the file, and fits it for `config`.
    State(const Opened& file, OpenedConfig config);

    /// Makes this the target of `config`, which it completes, and gives the fit for that. From any thread.
    [[nodiscard]] const Fitted& aim_config(OpenedConfig& config);

    OpenedConfig own_config;
    Asset asset;
    Notes reading;
    const Fitted* first = nullptr;
    std::mutex mutex;
    std::map<std::string, Fitted> fits;  ///< By `target_key`.
};

}  // namespace rigbake::api
