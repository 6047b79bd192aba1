#pragma once

#include "rigbake/bake/motion_files.hpp"
#include "rigbake/config/config.hpp"

namespace rigbake {

/// A file with its character.
struct Subject {
    Asset asset;
    Character character;
    bool gained_root = false;
};

/// Reads an input, without the frames that the settings skip. Throws a FileError.
[[nodiscard]] Asset read_source(const Path& path, const SourceSettings& settings, Notes& notes);

/// Works out the asset's character, and rescales the asset if the settings ask for a height. Throws a UsageError when
/// the settings do not fit it.
[[nodiscard]] Character characterise_asset(Asset& asset, const SourceSettings& settings, Notes& notes);

/// Before a source's clips are retargeted or planted: turns upright a file that declares +Y up and stands along another
/// axis, and mends the height of a body whose hips never move or that is under its floor.
void prepare_source(Subject& subject, const Config& config, bool retargets, Notes& notes);

/// Adds a root joint above the body, whatever is there. A name that is taken gets a suffix.
void add_root(Subject& subject, std::string name, Notes& notes);

/// Gives a skeleton with no root joint one, if a layer is going to put travel on it.
void add_root_if_needed(Subject& subject, const SourceSettings& settings, const std::vector<Layer>& layers,
                        Notes& notes);

/// Reads the file of the character that clips are retargeted onto.
[[nodiscard]] Asset read_target(const Path& path, const Config& config, Notes& notes);

/// Makes that character ready for this config's layers and output. Throws a UsageError when it can take no clips.
[[nodiscard]] Subject prepare_target(Asset asset, const Config& config, Notes& notes);

/// The same for two configs when `prepare_target` gives the same for them, unless a file that they name differs.
[[nodiscard]] std::string target_key(const Config& config);

}  // namespace rigbake
