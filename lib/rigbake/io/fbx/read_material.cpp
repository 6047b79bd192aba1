// FBX materials as metallic-roughness ones.

#include "rigbake/base/text.hpp"
#include "rigbake/io/fbx/document.hpp"

namespace rigbake::fbx {
namespace {

int read_texture(const Document& document, const Object& texture, Model& model, Notes& notes) {
    const Record& record = *texture.record;
    std::vector<std::string> paths;
    // The file may have kept the bytes of its name, or been renamed to the same letters in UTF-8.
    for (const char* key : {"RelativeFilename", "FileName"}) {
        paths.push_back(record[key].text());
        if (!is_utf8(paths.back())) paths.push_back(valid_utf8(paths.back()));
    }
    if (vector_property(texture, "Translation", Vec3(0)) != Vec3(0) ||
        vector_property(texture, "Rotation", Vec3(0)) != Vec3(0) ||
        Vec2(vector_property(texture, "Scaling", Vec3(1))) != Vec2(1)) {
        notes.warn("texture \"{}\": its tiling, offset and rotation are not carried", texture.name);
    }
    for (const Object* video : linked(texture.children, "Video")) {
        // When several videos hold one file, only one has its contents.
        const std::string& file = (*video->record)["RelativeFilename"].text();
        for (const Object& other : document.scene.objects) {
            if (other.kind() != "Video" ||
                (&other != video && (file.empty() || (*other.record)["RelativeFilename"].text() != file)))
                continue;
            const std::string& content = (*other.record)["Content"].text();
            if (!content.empty())
                return add_image(model, {valid_utf8(path_text(path_from_text(file).filename())), content});
        }
    }
    const std::optional<Image> image = find_texture(paths, document.side_files, notes);
    return image ? add_image(model, *image) : -1;
}

/// Where a texture goes, by the property that it is connected to: FBX's own, or Maya's or 3ds Max's PBR material's.
int* texture_slot(Material& material, std::string_view property) {
    const std::string name = lower_case(property.substr(property.rfind('|') + 1));
    if (name == "diffusecolor" || name == "basecolor" || name == "tex_color_map" || name == "base_color_map")
        return &material.colour_texture;
    if (name == "normalmap" || name == "tex_normal_map" || name == "norm_map") return &material.normal_texture;
    if (name == "emissivecolor" || name == "tex_emissive_map" || name == "emit_color_map")
        return &material.emissive_texture;
    return nullptr;
}

}  // namespace

Material read_material(const Document& document, const Object& source, Model& model, Notes& notes) {
    Material material;
    material.name = source.name;
    for (const Link& link : source.children) {
        const Object* texture = link.object;
        if (texture->kind() == "LayeredTexture") {
            const std::vector<const Object*> layers = linked(texture->children, "Texture");
            if (layers.size() > 1)
                notes.warn("material \"{}\": only the first layer of a layered texture is carried", source.name);
            if (!layers.empty()) texture = layers[0];
        }
        if (texture->kind() != "Texture") continue;
        if (int* slot = texture_slot(material, link.property); slot == nullptr) {
            notes.warn("material \"{}\": its {} texture is not carried", source.name, valid_utf8(link.property));
        } else if (*slot < 0) {
            *slot = read_texture(document, *texture, model, notes);
        }
    }
    // In FBX a texture replaces its colour; in glTF it multiplies it.
    const Vec3 colour = material.colour_texture >= 0 ? Vec3(1) : vector_property(source, "DiffuseColor", Vec3(0.8));
    const Vec3 glow = material.emissive_texture >= 0 ? Vec3(1) : vector_property(source, "EmissiveColor", Vec3(0));
    // Exporters disagree on TransparencyFactor, but all write Opacity. One that says invisible is an exporter's slip.
    const double opacity = number_property(source, "Opacity", 1);
    material.colour = Vec4f(colour * number_property(source, "DiffuseFactor", 1), opacity > 0 ? opacity : 1);
    material.emissive = glow * number_property(source, "EmissiveFactor", 1);
    if (lower_case((*source.record)["ShadingModel"].text()) == "phong") {
        // Blender's mapping, so that a material passes through either program alike.
        const double shininess = number_property(source, "ShininessExponent", 20);
        material.roughness = static_cast<float>(1 - std::sqrt(std::clamp(shininess, 0.0, 100.0)) / 10);
    }
    return material;
}

}  // namespace rigbake::fbx
