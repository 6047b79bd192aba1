#include "rigbake/api/character.hpp"

#include "rigbake/base/hash.hpp"

namespace rigbake::api {

Character::State::State(const Opened& file, OpenedConfig config) : own_config(config) {
    const FileScope scope({file.memory});
    asset = read_target(file.path, config.config, reading);
    first = &aim_config(config);
}

const Fitted& Character::State::aim_config(OpenedConfig& config) {
    RetargetSettings& retarget = config.config.retarget;
    const bool inherits =
        retarget.character.rig.empty() && !retarget.character.character && !retarget.character.rest_pose;
    if (inherits) retarget.character = own_config.config.retarget.character;
    retarget.target = asset.path;
    complete_config(config.config, true);
    const FileScope scope({inherits ? own_config.memory : config.memory});
    std::string key = target_key(config.config);
    if (retarget.character.rest_pose) key += hash_bytes(read_file(*retarget.character.rest_pose));
    const std::lock_guard lock(mutex);
    if (const auto known = fits.find(key); known != fits.end()) return known->second;
    Notes notes = reading;
    Pipeline pipeline;
    pipeline.target = std::make_shared<const Subject>(prepare_target(asset, config.config, notes));
    fit_target(pipeline);
    return fits[key] = {pipeline.target, pipeline.target_fit, std::move(notes)};
}

Character::Character(File file, std::optional<File> config) {
    with_public_errors(std::string(file.name), [&] {
        OpenedConfig opened = open_config(std::move(config));
        state_ = std::make_shared<State>(open_file(std::move(file)), std::move(opened));
    });
}

std::vector<Joint> Character::joints() const {
    return public_joints(state_->first->subject->asset.skeleton);
}

Messages Character::messages() const {
    Messages messages;
    add_messages(state_->asset.path, state_->first->notes, messages);
    return messages;
}

}  // namespace rigbake::api
