#pragma once

#include <span>
#include <string>

namespace rigbake {

/// For `main` to call first, with the arguments after the program's name. From then on the program starts itself again
/// for each file that Assimp reads, and in that second run this call reads the file and does not return.
void isolate_assimp(std::span<const std::string> arguments);

}  // namespace rigbake
