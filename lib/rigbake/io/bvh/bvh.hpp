#pragma once

#include "rigbake/io/asset.hpp"

/// Biovision hierarchy files.
namespace rigbake::bvh {

/// An End Site becomes a joint with this before its parent's name.
constexpr std::string_view kEndSitePrefix = "EndSite_";

/// A written joint that has position channels hangs from one with this after its name, which holds its OFFSET.
constexpr std::string_view kOffsetSuffix = "_offset";

/// Fills in `asset`, whose path is set.
void read(std::string bytes, const ReadOptions& options, Asset& asset, Notes& notes);

/// The bones and at most one clip, in centimetres with +Y up. The rest pose becomes the zero pose.
[[nodiscard]] std::string write(const Skeleton& skeleton, const std::vector<Clip>& clips, Notes& notes);

}  // namespace rigbake::bvh
