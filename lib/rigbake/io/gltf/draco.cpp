#include <draco/compression/decode.h>

#include "rigbake/io/gltf/accessor.hpp"

namespace rigbake::gltf {
namespace {

/// What the stored numbers of an accessor are divided by.
double full_scale(const Json& accessor) {
    if (member(accessor, "normalized") != true) return 1;
    switch (size_member(accessor, "componentType")) {
        case kByte: return INT8_MAX;
        case kUnsignedByte: return UINT8_MAX;
        case kShort: return INT16_MAX;
        case kUnsignedShort: return UINT16_MAX;
        default: return 1;
    }
}

}  // namespace

std::size_t decode_draco(const Document& document, const Json& primitive, AccessorReader& reader) {
    const Json& settings = member(member(primitive, "extensions"), "KHR_draco_mesh_compression");
    const std::string_view bytes = reader.view_bytes(settings.at("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) fail("its Draco data is damaged ({}); compress the file again", decoded.status().error_msg());
    const std::unique_ptr<draco::Mesh> mesh = std::move(decoded).value();

    for (const auto& item : settings.at("attributes").items()) {
        const Json& index = member(member(primitive, "attributes"), item.key());
        if (index.is_null()) continue;
        const Json& accessor = element(document.json, "accessors", index);
        const int id = mesh->GetAttributeIdByUniqueId(item.value().get<std::uint32_t>());
        const int width = accessor_width(accessor);
        if (id < 0 || mesh->attribute(id)->num_components() != width)
            fail("its Draco data has no {} to match its accessor; compress the file again", item.key());
        draco::PointAttribute& attribute = *mesh->attribute(id);
        attribute.set_normalized(false);  // Encoders differ in setting this, and the accessor has the last word.
        std::vector<double> numbers(std::size_t{mesh->num_points()} * width);
        for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
            if (!attribute.ConvertValue(attribute.mapped_index(point), &numbers[std::size_t{point.value()} * width]))
                fail("its Draco {} cannot be read; compress the file again", item.key());
        }
        const double scale = attribute.data_type() == draco::DT_FLOAT32 ? 1 : full_scale(accessor);
        for (double& number : numbers) number /= scale;
        reader.supply(index, std::move(numbers));
    }
    std::vector<double> corners;
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh->face(face)) corners.push_back(point.value());
    }
    reader.supply(primitive.at("indices"), std::move(corners));
    return mesh->num_points();
}

}  // namespace rigbake::gltf
