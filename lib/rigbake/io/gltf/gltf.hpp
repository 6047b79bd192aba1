#pragma once

#include "rigbake/io/asset.hpp"

/// glTF, GLB, VRM and VRMA.
namespace rigbake::gltf {

/// Fills in `asset`, whose path is set.
void read(std::string bytes, const ReadOptions& options, Asset& asset, Notes& notes);

[[nodiscard]] Model read_model(const Document& document, ModelParts parts, Notes& notes);

/// The document with its animation replaced by `clips`.
[[nodiscard]] std::vector<OutputFile> write(const Document& document, const Skeleton& skeleton, std::vector<Clip> clips,
                                            const Path& path, const WriteOptions& options, Notes& notes);

/// A document built from nothing.
[[nodiscard]] std::vector<OutputFile> write_new(const Skeleton& skeleton, const Model& model, std::vector<Clip> clips,
                                                const Path& path, const WriteOptions& options, Notes& notes);

/// A copy for `add_joint_above`.
[[nodiscard]] std::shared_ptr<const Document> with_joint_above(const Document& source, int joint,
                                                               const std::string& name);

}  // namespace rigbake::gltf
