#pragma once

#include "rigbake/bake/jobs.hpp"

namespace rigbake {

/// What tells one of the bakes that share an output folder from another, besides the folders of its inputs. The
/// contents of these files, the format and the rate may all change while it stays the same bake.
struct Maker {
    Path folder;  ///< That holds the outputs.
    Path config;  ///< Empty when there is none, and likewise the target.
    Path target;
    std::vector<std::string> clip_patterns;
};

/// For an entry of the cache: the maker, and where each job's input is.
[[nodiscard]] Json describe_maker(const Maker& maker, const std::vector<const Job*>& jobs);

/// Where the inputs of such a description are now, if it is of this maker and all of them belong in `roots`.
[[nodiscard]] std::optional<std::vector<Path>> inputs_if_same(const Json& description, const Maker& maker,
                                                              const std::set<Path>& roots);

/// Where an input is, whichever way its folder was named.
[[nodiscard]] Path place_of(const Job& job);

}  // namespace rigbake
