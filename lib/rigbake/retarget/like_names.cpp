#include "rigbake/retarget/like_names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "rigbake/base/text.hpp"
#include "rigbake/body/roles/names.hpp"

namespace rigbake {
namespace {

constexpr std::string_view kSeparators = " _-.:|";

/// A name in lower case and without separators.
struct Spellings {
    std::string whole;
    std::string core;                ///< Without a namespace, or the prefix that its neighbours have.
    std::vector<std::string> tails;  ///< Without each run of leading words that could be a prefix.
};

std::string without_separators(std::string_view name) {
    std::string text = lower_case(name);
    std::erase_if(text, [](char c) { return kSeparators.find(c) != std::string_view::npos; });
    return text;
}

/// The lengths of the name's possible prefixes. What follows one starts with a word, and a side is no prefix.
std::vector<std::size_t> prefix_lengths(const std::string& name) {
    constexpr std::size_t kShortestWord = 3;
    constexpr std::size_t kLongestPrefix = 100;
    std::vector<std::size_t> lengths;
    for (std::size_t from = 0, end = name.find_first_of(kSeparators); end < kLongestPrefix;
         from = end + 1, end = name.find_first_of(kSeparators, from)) {
        if (is_side_word(lower_case(name.substr(from, end - from)))) break;
        const std::string rest = without_separators(name.substr(end + 1));
        if (rest.size() >= kShortestWord && (rest[0] < '0' || rest[0] > '9') && !is_side_word(rest))
            lengths.push_back(end + 1);
    }
    return lengths;
}

std::vector<Spellings> spell(const std::vector<std::string>& names) {
    std::map<std::string, std::size_t> uses;
    std::size_t count = 0;
    for (const std::string& name : names) {
        count += name.empty() ? 0 : 1;
        for (const std::size_t length : prefix_lengths(name)) ++uses[name.substr(0, length)];
    }
    std::vector<Spellings> all;
    for (const std::string& name : names) {
        Spellings& own = all.emplace_back();
        own.whole = own.core = without_separators(name);
        own.tails = {own.whole};
        for (const std::size_t length : prefix_lengths(name)) {
            own.tails.push_back(without_separators(name.substr(length)));
            // A word such as "jaw" may start many names, and still be part of each.
            const std::string prefix = name.substr(0, length);
            const NameReading reading = read_joint_name(prefix);
            const bool is_shared = uses[prefix] >= 3 && 2 * uses[prefix] > count && reading.ranks.empty();
            if (is_shared || std::string_view(".:|").find(prefix.back()) != std::string_view::npos)
                own.core = own.tails.back();
        }
    }
    return all;
}

}  // namespace

std::vector<int> match_like_names(const std::vector<std::string>& names, const std::vector<std::string>& others) {
    const std::vector<Spellings> own = spell(names);
    const std::vector<Spellings> theirs = spell(others);
    std::map<std::string, std::vector<int>> by_whole;
    std::map<std::string, std::vector<int>> by_core;
    std::map<std::string, std::vector<int>> by_tail;
    for (int k = 0; k < std::ssize(theirs); ++k) {
        by_whole[theirs[k].whole].push_back(k);
        by_core[theirs[k].core].push_back(k);
        for (const std::string& tail : theirs[k].tails) by_tail[tail].push_back(k);
    }
    std::vector<int> matches(names.size(), -1);
    std::vector<bool> taken(others.size(), false);
    // Names that are alike as a whole go first.
    for (const bool prefixes : {false, true}) {
        std::map<int, std::vector<int>> suitors;
        std::vector<bool> is_torn(names.size(), false);
        for (int i = 0; i < std::ssize(own); ++i) {
            if (matches[i] >= 0 || own[i].whole.empty()) continue;
            std::set<int> found;
            const auto look = [&](const std::map<std::string, std::vector<int>>& index, const std::string& key) {
                constexpr std::size_t kMostLookedAt = 16;  // More are no single match either.
                const auto entry = index.find(key);
                for (std::size_t n = 0; entry != index.end() && n < std::min(entry->second.size(), kMostLookedAt);
                     ++n) {
                    if (!taken[entry->second[n]]) found.insert(entry->second[n]);
                }
            };
            look(prefixes ? by_tail : by_whole, prefixes ? own[i].core : own[i].whole);
            for (std::size_t t = 0; prefixes && t < own[i].tails.size(); ++t) look(by_core, own[i].tails[t]);
            is_torn[i] = found.size() > 1;
            for (const int k : found) suitors[k].push_back(i);
        }
        for (const auto& [k, list] : suitors) {
            if (list.size() > 1 || is_torn[list[0]]) continue;
            matches[list[0]] = k;
            taken[k] = true;
        }
    }
    return matches;
}

}  // namespace rigbake
