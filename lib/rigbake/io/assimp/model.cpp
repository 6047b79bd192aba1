// An Assimp scene's meshes and materials.

#include <span>

#include "rigbake/io/assimp/api.hpp"
#include "rigbake/io/assimp/convert.hpp"
#include "rigbake/io/assimp/import.hpp"
#include "rigbake/io/textures.hpp"

namespace rigbake {
namespace {

Material import_material(const aiScene& scene, const aiMaterial& source, const SideFileRule& rule, Model& model,
                         Notes& notes) {
    const AssimpApi& assimp = assimp_api();
    const auto texture = [&](aiTextureType type) {
        aiString path;
        if (assimp.material_string(&source, AI_MATKEY_TEXTURE(type, 0), &path) != AI_SUCCESS) return -1;
        const aiTexture* embedded = scene.GetEmbeddedTexture(path.C_Str());
        if (embedded != nullptr && embedded->mHeight == 0) {
            return add_image(model, {fmt::format("image_{}.{}", model.images.size(), embedded->achFormatHint),
                                     std::string(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth)});
        }
        const std::optional<Image> image = find_texture({to_text(path)}, rule, notes);
        return image ? add_image(model, *image) : -1;
    };
    Material material;
    aiString name;
    assimp.material_string(&source, AI_MATKEY_NAME, &name);
    material.name = to_text(name);
    material.colour_texture = texture(aiTextureType_DIFFUSE);
    material.normal_texture = texture(aiTextureType_NORMALS);
    material.emissive_texture = texture(aiTextureType_EMISSIVE);
    aiColor4D c(1, 1, 1, 1);
    if (material.colour_texture < 0) assimp.material_colour(&source, AI_MATKEY_COLOR_DIFFUSE, &c);
    material.colour = {c.r, c.g, c.b, c.a};
    c = material.emissive_texture < 0 ? aiColor4D(0, 0, 0, 1) : aiColor4D(1, 1, 1, 1);
    if (material.emissive_texture < 0) assimp.material_colour(&source, AI_MATKEY_COLOR_EMISSIVE, &c);
    material.emissive = {c.r, c.g, c.b};
    return material;
}

/// Assimp splits a mesh by material; this joins one part back on.
void append_part(const aiMesh& part, Skeleton& skeleton, Mesh& mesh) {
    const std::size_t first = mesh.positions.size();
    const std::size_t count = first + part.mNumVertices;
    mesh.uv_sets.resize(std::max<std::size_t>(mesh.uv_sets.size(), part.GetNumUVChannels()));
    mesh.morphs.resize(std::max<std::size_t>(mesh.morphs.size(), part.mNumAnimMeshes));
    for (std::vector<Vec2f>& uvs : mesh.uv_sets) uvs.resize(count, Vec2f(0));
    for (MorphTarget& morph : mesh.morphs) morph.offsets.resize(count, Vec3f(0));
    if (part.HasVertexColors(0) || !mesh.colours.empty()) mesh.colours.resize(count, Vec4f(1));
    for (unsigned v = 0; v < part.mNumVertices; ++v) {
        mesh.positions.push_back(to_vector(part.mVertices[v]));
        mesh.normals.push_back(part.HasNormals() ? to_vector(part.mNormals[v]) : Vec3f(kUp));
        if (const aiColor4D* c = part.mColors[0]) mesh.colours[first + v] = {c[v].r, c[v].g, c[v].b, c[v].a};
        for (unsigned set = 0; part.HasTextureCoords(set); ++set)
            mesh.uv_sets[set][first + v] = to_vector(part.mTextureCoords[set][v]);
        for (unsigned m = 0; m < part.mNumAnimMeshes; ++m) {
            const aiAnimMesh& shape = *part.mAnimMeshes[m];
            if (v == 0) mesh.morphs[m].name = to_text(shape.mName);
            if (shape.HasPositions() && v < shape.mNumVertices)
                mesh.morphs[m].offsets[first + v] = to_vector(shape.mVertices[v] - part.mVertices[v]);
        }
    }
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        for (const unsigned index : std::span(face.mIndices, 3))
            mesh.corners.push_back(static_cast<std::uint32_t>(first) + index);
        mesh.triangle_materials.push_back(static_cast<int>(part.mMaterialIndex));
    }
    mesh.influences.resize(count);
    for (const aiBone* bone : std::span(part.mBones, part.mNumBones)) {
        const int joint = find_joint(skeleton, to_text(bone->mName));
        if (joint == kNoJoint) continue;
        skeleton.joints[joint].is_bone = true;
        const auto known =
            std::find_if(mesh.bones.begin(), mesh.bones.end(), [&](const SkinBone& b) { return b.joint == joint; });
        const auto index = static_cast<int>(known - mesh.bones.begin());
        if (known == mesh.bones.end()) mesh.bones.push_back({joint, to_affine(bone->mOffsetMatrix)});
        for (const aiVertexWeight& w : std::span(bone->mWeights, bone->mNumWeights))
            mesh.influences.at(first + w.mVertexId).push_back({index, w.mWeight});
    }
}

}  // namespace

void import_model(const aiScene& scene, const ReadOptions& options, Asset& asset, Notes& notes) {
    Model model;
    const SideFileRule rule{asset.path.parent_path(), options.allow_outside_files};
    for (const aiMaterial* material : std::span(scene.mMaterials, scene.mNumMaterials)) {
        model.materials.push_back(
            asset.format == Format::terrain ? Material() : import_material(scene, *material, rule, model, notes));
    }
    const std::vector<const aiNode*> nodes = nodes_in_order(scene);
    for (int j = 0; j < std::ssize(nodes); ++j) {
        Mesh mesh;
        mesh.name = asset.skeleton[j].name;
        mesh.joint = j;
        for (const unsigned part : std::span(nodes[j]->mMeshes, nodes[j]->mNumMeshes))
            append_part(*scene.mMeshes[part], asset.skeleton, mesh);
        if (!mesh.corners.empty()) model.meshes.push_back(std::move(mesh));
    }
    // With no skin to tell, every node under the scene's own is taken for a bone.
    for (int j = 1; model.meshes.empty() && j < asset.skeleton.size(); ++j) asset.skeleton.joints[j].is_bone = true;
    if (scene.HasCameras() || scene.HasLights()) notes.warn("cameras and lights are not carried from this format");
    asset.imported = std::make_shared<Model>(std::move(model));
}

}  // namespace rigbake
