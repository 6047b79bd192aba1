#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rigbake/anim/skeleton.hpp"

namespace rigbake {

// What a character looks like, in no format's terms. It gives feet their soles and carries a character from one
// format to another; a bake to the same format never goes through it.

struct Image {
    std::string name;   ///< A file name with its extension.
    std::string bytes;  ///< The file's contents.
};

/// Textures are indices into `Model::images`, or -1.
struct Material {
    std::string name;
    Vec4f colour{1};  ///< Linear, with opacity.
    Vec3f emissive{0};
    float metallic = 0;
    float roughness = 1;
    int colour_texture = -1;
    int normal_texture = -1;
    int emissive_texture = -1;
};

struct MorphTarget {
    std::string name;
    float weight = 0;            ///< When no clip drives it.
    std::vector<Vec3f> offsets;  ///< One a vertex.
};

struct Influence {
    int bone = 0;  ///< Index into `Mesh::bones`.
    float weight = 0;
};

struct SkinBone {
    int joint = kNoJoint;
    Affine inverse_bind;  ///< From the mesh's space to the joint's.
};

/// Triangles in metres. Every vertex array is empty or as long as `positions`.
struct Mesh {
    std::string name;
    int joint = kNoJoint;  ///< The node that holds it.
    std::vector<Vec3f> positions;
    std::vector<Vec3f> normals;
    std::vector<Vec4f> colours;
    std::vector<std::vector<Vec2f>> uv_sets;  ///< With the origin at the image's top left.
    std::vector<std::uint32_t> corners;       ///< Three vertices a triangle.
    std::vector<int> triangle_materials;      ///< Index into `Model::materials`, or -1.
    std::vector<MorphTarget> morphs;
    std::vector<SkinBone> bones;                     ///< Empty when it is not skinned.
    std::vector<std::vector<Influence>> influences;  ///< Per vertex: heaviest first, summing to one.
};

struct Model {
    std::vector<Mesh> meshes;
    std::vector<Material> materials;
    std::vector<Image> images;
};

/// Merges repeated bones, drops zero weights, sorts and normalises. A vertex with no weight is given to the bone
/// nearest to it; the result is how many there were. A mesh with no weights at all goes in one piece, to the bone
/// nearest to most of it.
int normalise_influences(Mesh& mesh);

/// Where a vertex is when the joints are at `world`.
[[nodiscard]] Vec3 posed_vertex(const Mesh& mesh, std::size_t vertex, const std::vector<Affine>& world);

/// The index of an image with these bytes, which is added if it is new.
int add_image(Model& model, Image image);

}  // namespace rigbake
