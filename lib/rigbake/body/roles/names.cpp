#include "rigbake/body/roles/names.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "rigbake/base/json.hpp"
#include "rigbake/base/text.hpp"
#include "rigbake/body/rig.hpp"

namespace rigbake {
namespace {

using Dictionary = std::map<std::string, std::string>;

/// The English for the words of a language that is written in Latin letters.
struct Language {
    Dictionary sure;
    Dictionary unsure;  ///< Words that mean something else in other names, as "main" and "D" do.
};

struct Table {
    std::array<std::set<std::string>, 2> sides;
    std::set<std::string> filler;
    std::set<std::string> helper;
    std::set<std::string> trunk;
    std::set<std::string> front;
    std::vector<std::string> ordinals;
    std::map<std::string, std::map<std::string, int>> ranks_by_stem;
    std::vector<std::pair<std::string, std::string>> translations;
    Dictionary plain_letters;
    std::vector<Language> languages;
};

const Table& table() {
    static const Table instance = [] {
        const Json json = Json::parse(
#include "rig_names_json.inc"
        );
        using Words = std::set<std::string>;
        Table result{{json["left"].get<Words>(), json["right"].get<Words>()},
                     json["filler"].get<Words>(),
                     json["helper"].get<Words>(),
                     json["trunk"].get<Words>(),
                     json["front"].get<Words>(),
                     json["ordinals"].get<std::vector<std::string>>(),
                     {},
                     json["translations"].get<std::vector<std::pair<std::string, std::string>>>(),
                     json["plain_letters"].get<Dictionary>(),
                     {}};
        for (const Json& language : json["languages"])
            result.languages.push_back({language["sure"].get<Dictionary>(), language["unsure"].get<Dictionary>()});
        for (const auto& role : json["roles"].items()) {
            int rank = 0;
            for (const Json& stem : role.value()) result.ranks_by_stem[stem.get<std::string>()][role.key()] = rank++;
        }
        return result;
    }();
    return instance;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}
bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

/// Puts English words for Japanese ones, as MMD rigs have them, and drops accents. A longer word goes before one
/// that it holds.
std::string translated(std::string name) {
    if (std::all_of(name.begin(), name.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return name;
    for (const auto& [word, english] : table().translations)
        name = replace_all(name, word, fmt::format(" {} ", english));
    for (const auto& [accented, plain] : table().plain_letters) name = replace_all(name, accented, plain);
    return name;
}

/// "mixamorig:LeftUpLeg", "Bip01 L Thigh" and "thigh.L" split at punctuation, capitals and digits; in lower case.
std::vector<std::string> split_words(std::string_view name) {
    name = name.substr(name.find_last_of(":|") + 1);
    std::vector<std::string> words;
    char previous = ' ';
    for (std::size_t i = 0; i < name.size(); previous = name[i++]) {
        const char c = name[i];
        if (!is_digit(c) && !is_upper(c) && !is_lower(c)) continue;
        const bool starts_word = i + 1 < name.size() && is_lower(name[i + 1]);
        const bool continues =
            is_digit(c) ? is_digit(previous)
                        : (is_lower(c) ? is_lower(previous) || is_upper(previous) : is_upper(previous) && !starts_word);
        if (!continues) words.emplace_back();
        words.back() += lower_case(name.substr(i, 1));
    }
    return words;
}

/// Puts English words for those of each language that the name has a sure word of. A side in English stands.
std::vector<std::string> in_english(const std::vector<std::string>& words) {
    const bool has_side = std::ranges::any_of(words, is_side_word);
    std::vector<const Dictionary*> dictionaries;
    for (const Language& language : table().languages) {
        if (std::ranges::any_of(words, [&](const std::string& word) { return language.sure.contains(word); }))
            dictionaries.insert(dictionaries.end(), {&language.sure, &language.unsure});
    }
    if (dictionaries.empty()) return words;
    const auto look_up = [&](const std::string& word) {
        for (const Dictionary* dictionary : dictionaries) {
            const auto found = dictionary->find(word);
            if (found != dictionary->end() && !(has_side && is_side_word(found->second))) return found->second;
        }
        return word;
    };
    std::vector<std::string> english;
    for (std::size_t i = 0; i < words.size(); ++i) {
        // "Avant bras" is one word.
        const bool joins = i + 1 < words.size() && look_up(words[i] + words[i + 1]) != words[i] + words[i + 1];
        english.push_back(look_up(joins ? words[i] + words[i + 1] : words[i]));
        i += joins ? 1 : 0;
    }
    return english;
}

/// A side that is joined to its word in lower case: "lefthand", "rfemur".
void split_joined_side(std::vector<std::string>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        for (const std::string side : {"left", "right", "l", "r"}) {
            const std::string word = words[i];
            if (!word.starts_with(side) || table().ranks_by_stem.contains(word) ||
                !table().ranks_by_stem.contains(word.substr(side.size())))
                continue;
            words[i] = word.substr(side.size());
            words.insert(words.begin() + static_cast<std::ptrdiff_t>(i), side);
        }
    }
}

/// Whether `word` is `known` with a letter left out, a letter doubled or two letters swapped, after the first. Other
/// slips make real words too often, as "firearm" is.
bool is_slip_of(std::string_view word, std::string_view known) {
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(word, known).in1 - word.begin());
    if (same == 0 || same == word.size()) return false;
    if (word.size() + 1 == known.size()) return word.substr(same) == known.substr(same + 1);
    if (word.size() == known.size() + 1)
        return word[same] == word[same - 1] && word.substr(same + 1) == known.substr(same);
    return word.size() == known.size() && same + 1 < word.size() && word[same] == known[same + 1] &&
           word[same + 1] == known[same] && word.substr(same + 2) == known.substr(same + 2);
}

/// The ranks of the word in the table that `word` is a misspelling of. None if there is no such word.
std::map<std::string, int> misspelt_ranks(const std::string& word) {
    constexpr std::size_t kFewestLetters = 6;  // A shorter word is too often one slip from another.
    if (word.size() < kFewestLetters) return {};
    const auto& stems = table().ranks_by_stem;
    for (auto stem = stems.lower_bound(word.substr(0, 1)); stem != stems.end() && stem->first[0] == word[0]; ++stem) {
        if (is_slip_of(word, stem->first)) return stem->second;
    }
    return {};
}

/// The ranks of a front leg's bone as those of an arm's.
std::map<std::string, int> as_arm(const std::map<std::string, int>& ranks) {
    std::map<std::string, int> arm;
    for (const auto& [in_leg, in_arm] :
         {std::pair{"upper_leg", "upper_arm"}, {"lower_leg", "lower_arm"}, {"foot", "hand"}}) {
        if (ranks.contains(in_leg)) arm[in_arm] = ranks.at(in_leg);
    }
    return arm.empty() ? ranks : arm;
}

}  // namespace

bool NameReading::is_finger() const {
    return digit >= 0 || std::ranges::any_of(kFingerNames, [&](const char* finger) { return suggests(finger); });
}

bool NameReading::is_limb_bone() const {
    return side != kCentre && !suggests("shoulder") && !suggests("hips") &&
           (suggests("upper_leg") || suggests("lower_leg") || suggests("upper_arm") || suggests("lower_arm"));
}

bool is_side_word(const std::string& word) {
    return table().sides[0].contains(word) || table().sides[1].contains(word);
}

bool names_drapery(std::string_view name, std::string_view head) {
    constexpr std::array kDrapery{"skirt", "robe", "dress", "cloak", "cape", "coat", "cloth", "hair"};
    const std::vector<std::string> shared = split_words(head);
    return std::ranges::any_of(split_words(name), [&](const std::string& word) {
        return std::ranges::find(kDrapery, word) != kDrapery.end() && std::ranges::find(shared, word) == shared.end();
    });
}

bool names_wing(std::string_view name) {
    return lower_case(name).find("wing") != std::string::npos;
}

NameReading read_joint_name(std::string_view name) {
    constexpr std::size_t kLongest = 200;
    std::vector<std::string> words =
        in_english(split_words(translated(std::string(name.substr(name.size() - std::min(name.size(), kLongest))))));
    split_joined_side(words);
    NameReading reading;
    std::vector<std::string> stem_words;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (table().helper.contains(word)) reading.is_helper = true;
        if (table().trunk.contains(word)) reading.is_trunk = true;
        if (const auto ordinal = std::ranges::find(table().ordinals, word); ordinal != table().ordinals.end())
            reading.digit = static_cast<int>(ordinal - table().ordinals.begin()) + 1;
        if (is_side_word(word)) {
            reading.side = table().sides[0].contains(word) ? 0 : 1;
        } else if (!is_digit(word[0])) {
            if (!table().filler.contains(word)) stem_words.push_back(word);
        } else if (i > 0 && (words[i - 1] == "finger" || words[i - 1] == "digit")) {
            // Only the first figure counts fingers: Finger01 is the second joint of Finger0.
            reading.digit = word[0] - '0';
        }
    }
    if (reading.is_helper) return {reading.side, true, reading.is_trunk, false, -1, {}};
    // A prefix can be anything, so the longest ending that is in the table decides.
    std::string ending;
    for (std::size_t i = stem_words.size(); i-- > 0;) {
        ending.insert(0, stem_words[i]);
        if (const auto found = table().ranks_by_stem.find(ending); found != table().ranks_by_stem.end())
            reading.ranks = found->second;
    }
    if (reading.ranks.empty() && !stem_words.empty()) reading.ranks = misspelt_ranks(stem_words.back());
    // "MidLeg" is no middle finger.
    if (reading.suggests("upper_leg") || reading.suggests("lower_leg") || reading.suggests("foot")) {
        reading.is_front =
            std::ranges::any_of(stem_words, [](const std::string& word) { return table().front.contains(word); });
        if (reading.is_front) reading.ranks = as_arm(reading.ranks);
        reading.digit = -1;
        return reading;
    }
    // A finger's name is often followed by that of its segment, which may be "middle".
    bool is_finger = false;
    for (const std::string& word : stem_words) {
        const auto found = table().ranks_by_stem.find(word);
        if (found == table().ranks_by_stem.end() || (is_finger && found->second.contains("middle"))) continue;
        if (std::find(kFingerNames.begin(), kFingerNames.end(), found->second.begin()->first) != kFingerNames.end()) {
            reading.ranks = found->second;
            reading.digit = -1;
            is_finger = true;
        }
    }
    return reading;
}

}  // namespace rigbake
