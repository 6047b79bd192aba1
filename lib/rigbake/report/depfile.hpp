#pragma once

#include "rigbake/bake/batch.hpp"

namespace rigbake {

/// A rule for each output, in the form that Make and Ninja read: it depends on every file that was read to make it.
[[nodiscard]] std::string depfile_text(const Batch& batch);

}  // namespace rigbake
