#include "rigbake/quality/name_hints.hpp"

#include <algorithm>
#include <vector>

#include "rigbake/base/text.hpp"

namespace rigbake {
namespace {

/// Runs of letters, parted again at each capital that starts a word: "NPCFastRun_02" has "npc", "fast" and "run".
std::vector<std::string> words_of_clip_name(const std::string& name) {
    const auto is_capital = [&](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
    // Any byte of UTF-8 beyond ASCII is taken for a small letter.
    const auto is_small = [&](std::size_t i) {
        return (name[i] >= 'a' && name[i] <= 'z') || static_cast<unsigned char>(name[i]) > 127;
    };
    const std::string lower = lower_case(name);
    std::vector<std::string> words;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (!is_capital(i) && !is_small(i)) continue;
        const bool goes_on =
            i > 0 && (is_capital(i - 1) ? is_small(i) || !is_small(i + 1) : is_small(i - 1) && is_small(i));
        if (!goes_on) words.emplace_back();
        words.back() += lower[i];
    }
    return words;
}

std::string first_word_among(const std::string& name, std::initializer_list<const char*> known) {
    const std::vector<std::string> words = words_of_clip_name(name);
    const auto found = std::find_first_of(words.begin(), words.end(), known.begin(), known.end());
    return found == words.end() ? "" : *found;
}

}  // namespace

std::string afloat_word(const std::string& name) {
    return first_word_among(name, {"swim", "swimming"});
}

std::string aloft_word(const std::string& name, bool stands) {
    std::string word = afloat_word(name);
    if (word.empty())
        word = first_word_among(name, {"fly", "flying", "glide", "gliding", "float", "floating", "levitate",
                                       "levitating", "levitation", "hover", "hovering", "airborne", "hang", "hanging"});
    if (!word.empty() || stands) return word;
    return first_word_among(name, {"jump", "jumps", "jumping", "fall", "falls", "falling", "climb", "climbs",
                                   "climbing", "ladder", "ledge", "chair"});
}

std::string loop_word(const std::string& name, double duration) {
    constexpr double kLongestCycleS = 2.5;
    std::string word = first_word_among(name, {"loop", "loops", "looped", "looping", "cycle"});
    if (!word.empty() || duration >= kLongestCycleS) return word;
    word = first_word_among(name, {"walk", "jog", "run", "sprint", "idle"});
    return word == lower_case(name) ? word : "";
}

}  // namespace rigbake
