#pragma once

#include <string>

namespace rigbake {

// What a clip's name says that its motion cannot. Each gives the word in lower case, or nothing. Only whole words
// count: "Jump_Start" and "fastJump2" have "jump", and "jumpsuit" has not.

/// A word for being off the ground. A body that plainly `stands` is neither jumping, falling, climbing nor seated.
[[nodiscard]] std::string aloft_word(const std::string& name, bool stands);

/// A word for being in water, where feet that happen to be still take no steps.
[[nodiscard]] std::string afloat_word(const std::string& name);

/// A word for a loop. Capture is often named after its gait too, but is longer than a cycle or two.
[[nodiscard]] std::string loop_word(const std::string& name, double duration);

}  // namespace rigbake
