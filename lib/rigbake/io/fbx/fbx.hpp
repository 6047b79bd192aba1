#pragma once

#include "rigbake/io/asset.hpp"

/// FBX 6.1 to 7.7. Binary and ASCII are read; binary is written, since not every importer takes ASCII.
namespace rigbake::fbx {

/// Fills in `asset`, whose path is set.
void read(std::string bytes, const ReadOptions& options, Asset& asset, Notes& notes);

[[nodiscard]] Model read_model(const Document& document, ModelParts parts, Notes& notes);

/// Whether the document already has the unit and up axis that `options` ask for, if any.
[[nodiscard]] bool has_axes(const Document& document, const WriteOptions& options);

/// The document with its animation replaced by `clips`.
[[nodiscard]] std::string write(const Document& document, const Skeleton& skeleton, const std::vector<Clip>& clips,
                                const WriteOptions& options, Notes& notes);

/// A document built from nothing. It has the unit and axes of `source`, if there is one, unless `options` differ.
[[nodiscard]] std::string write_new(const Skeleton& skeleton, const Model& model, const std::vector<Clip>& clips,
                                    const WriteOptions& options, const Document* source);

/// A copy for `add_joint_above`.
[[nodiscard]] std::shared_ptr<const Document> with_joint_above(const Document& source, int joint,
                                                               const std::string& name);

}  // namespace rigbake::fbx
