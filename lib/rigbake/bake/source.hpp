#pragma once

#include "rigbake/config/config.hpp"

namespace rigbake {

/// Reads an input, without the frames that the settings skip. Throws a FileError.
[[nodiscard]] Asset read_source(const Path& path, const SourceSettings& settings, Notes& notes);

/// Works out the asset's character, and rescales the asset if the settings ask for a height. Throws a UsageError when
/// the settings do not fit it.
[[nodiscard]] Character characterise_asset(Asset& asset, const SourceSettings& settings, Notes& notes);

}  // namespace rigbake
