#pragma once

#include "rigbake/base/field.hpp"

namespace rigbake {

/// Parses JSON as people save it: with comments, trailing commas, a byte order mark, UTF-16, and Windows paths whose
/// backslashes are not doubled. Throws a UsageError with the line and column when it is still not JSON. Repeated keys
/// are logged as errors.
[[nodiscard]] Json parse_config_text(std::string_view bytes, FieldLog& log);

}  // namespace rigbake
