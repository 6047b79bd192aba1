#pragma once

#include <string>
#include <vector>

namespace rigbake::cli {

/// Runs the program, and returns its exit code. `words` are the arguments after the program's name, in UTF-8.
int run(const std::vector<std::string>& words);

}  // namespace rigbake::cli
