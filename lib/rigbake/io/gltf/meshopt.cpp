// The meshoptimizer that Debian ships is older than KHR_meshopt_compression, and decodes neither version 1 of its
// attributes nor its colour filter. Those two follow appendices A and B of that extension's specification.

#include "rigbake/io/gltf/meshopt.hpp"

#include <meshoptimizer.h>

#include <bit>

#include "rigbake/base/bytes.hpp"
#include "rigbake/base/limits.hpp"
#include "rigbake/io/gltf/document.hpp"

namespace rigbake::gltf {
namespace {

constexpr std::size_t kGroupElements = 16;
constexpr std::size_t kMostBlockElements = 256;

/// One byte of each element of a block.
using BytePlane = std::array<std::uint8_t, kMostBlockElements>;

[[noreturn]] void refuse_packed_data() {
    fail("its meshopt data is damaged, or of a newer codec; pack the file again");
}

std::string_view take_packed(std::string_view& stream, std::size_t count) {
    if (count > stream.size()) refuse_packed_data();
    const std::string_view taken = stream.substr(0, count);
    stream.remove_prefix(count);
    return taken;
}

/// The `index`th of the two-bit fields that are packed from the low end of each byte.
unsigned two_bits(std::string_view bytes, std::size_t index) {
    return (static_cast<std::uint8_t>(bytes[index / 4]) >> (index % 4 * 2)) & 3U;
}

/// Sixteen deltas of `bits` each. One that has all its bits set stands for a whole byte after them.
void read_group(std::string_view& stream, unsigned bits, std::uint8_t* deltas) {
    const std::string_view packed = take_packed(stream, 2 * std::size_t{bits});
    const unsigned all_set = (1U << bits) - 1;
    for (unsigned i = 0; i < kGroupElements && bits > 0; ++i) {
        const unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (static_cast<std::uint8_t>(packed[i * bits / 8]) >> shift) & all_set;
        if (bits < 8 && deltas[i] == all_set) deltas[i] = take_packed(stream, 1)[0];
    }
}

/// Version 0 has no `control`.
BytePlane read_plane(std::string_view& stream, std::optional<unsigned> control, std::size_t elements) {
    enum Control : unsigned { kNarrow, kWide, kZeros, kLiteral };
    BytePlane deltas{};
    if (control == kZeros) return deltas;
    if (control == kLiteral) {
        std::memcpy(deltas.data(), take_packed(stream, elements).data(), elements);
        return deltas;
    }
    using Widths = std::array<unsigned, 4>;
    const Widths widths =
        !control ? Widths{0, 2, 4, 8} : (control == kNarrow ? Widths{0, 1, 2, 4} : Widths{1, 2, 4, 8});
    const std::size_t groups = (elements + kGroupElements - 1) / kGroupElements;
    const std::string_view header = take_packed(stream, (groups + 3) / 4);
    for (std::size_t group = 0; group < groups; ++group)
        read_group(stream, widths[two_bits(header, group)], &deltas[group * kGroupElements]);
    return deltas;
}

/// Four bytes of an element from those of the one before, by the channel's `mode`.
std::uint32_t apply_delta(std::uint32_t before, std::uint32_t delta, std::uint8_t mode) {
    if ((mode & 0xFU) == 2) return before ^ std::rotr(delta, mode >> 4U);
    if (mode > 1) refuse_packed_data();
    const unsigned bits = mode == 0 ? 8 : 16;
    const std::uint32_t mask = (1U << bits) - 1;
    std::uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const std::uint32_t zigzag = (delta >> shift) & mask;
        sum |= (((before >> shift) + ((zigzag & 1U) != 0 ? ~(zigzag >> 1U) : zigzag >> 1U)) & mask) << shift;
    }
    return sum;
}

std::string decode_attributes(std::string_view stream, std::size_t count, std::size_t stride) {
    const unsigned version = static_cast<std::uint8_t>(take_packed(stream, 1)[0]) - 0xA0U;
    const std::size_t channels = stride / 4;
    const std::size_t tail_bytes = stride + (version == 1 ? channels : 0);
    const std::size_t padded_tail = std::max<std::size_t>(tail_bytes, version == 1 ? 24 : 32);
    if (version > 1 || stream.size() < padded_tail) refuse_packed_data();
    const std::string_view tail = stream.substr(stream.size() - tail_bytes);
    stream.remove_suffix(padded_tail);
    const std::size_t block = std::min(8192 / stride / kGroupElements * kGroupElements, kMostBlockElements);
    std::string out(count * stride, '\0');
    for (std::size_t first = 0; first < count; first += block) {
        const std::size_t elements = std::min(block, count - first);
        const std::string_view controls = take_packed(stream, version == 1 ? channels : 0);
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::array<BytePlane, 4> planes{};
            for (std::size_t byte = 0; byte < planes.size(); ++byte) {
                planes[byte] = read_plane(
                    stream, version == 1 ? std::optional(two_bits(controls, 4 * channel + byte)) : std::nullopt,
                    elements);
            }
            const std::uint8_t mode = version == 1 ? tail[stride + channel] : 0;
            auto value = load<std::uint32_t>((first == 0 ? tail.data() : &out[(first - 1) * stride]) + 4 * channel);
            for (std::size_t i = 0; i < elements; ++i) {
                const std::array delta{planes[0][i], planes[1][i], planes[2][i], planes[3][i]};
                value = apply_delta(value, std::bit_cast<std::uint32_t>(delta), mode);
                std::memcpy(&out[(first + i) * stride + 4 * channel], &value, sizeof value);
            }
        }
    }
    if (!stream.empty()) refuse_packed_data();
    return out;
}

/// From luma, two chromas and an alpha whose top bit gives their precision, to RGBA.
template <class Component>
void undo_colour_filter(std::string& bytes) {
    using Signed = std::make_signed_t<Component>;
    constexpr double kFull = std::numeric_limits<Component>::max();
    for (std::size_t at = 0; at < bytes.size(); at += 4 * sizeof(Component)) {
        auto colour = load<std::array<Component, 4>>(&bytes[at]);
        const unsigned most = std::max((1U << std::bit_width(colour[3])) - 1, 1U);
        const double luma = colour[0];
        const double orange = static_cast<Signed>(colour[1]);
        const double green = static_cast<Signed>(colour[2]);
        const unsigned alpha = colour[3] & (most >> 1U);
        const std::array<double, 4> rgba{luma + orange - green, luma + green, luma - orange - green,
                                         static_cast<double>((alpha << 1U) | (alpha & 1U))};
        for (std::size_t c = 0; c < rgba.size(); ++c)
            colour[c] = static_cast<Component>(std::clamp(std::round(rgba[c] * kFull / most), 0.0, kFull));
        std::memcpy(&bytes[at], colour.data(), sizeof colour);
    }
}

}  // namespace

std::string decode_meshopt(std::string_view source, const Json& settings) {
    const std::size_t count = size_member(settings, "count");
    const std::size_t stride = size_member(settings, "byteStride");
    const std::string mode = settings.value("mode", "");
    const std::string filter = settings.value("filter", "NONE");
    // meshoptimizer asserts these, so they are checked first.
    const bool stride_fits = mode == "ATTRIBUTES" ? stride > 0 && stride <= 256 && stride % 4 == 0
                                                  : (mode == "TRIANGLES" || mode == "INDICES") &&
                                                        (stride == 2 || stride == 4) && filter == "NONE";
    const bool filter_fits = filter == "NONE" || filter == "EXPONENTIAL" || (filter == "QUATERNION" && stride == 8) ||
                             ((filter == "OCTAHEDRAL" || filter == "COLOR") && (stride == 4 || stride == 8));
    if (!stride_fits || !filter_fits || (mode == "TRIANGLES" && count % 3 != 0) ||
        count * stride > std::min(4 * limits::kArrayValues, source.size() * 4096)) {
        fail("its meshopt settings are not valid; pack the file again");
    }
    if (mode != "ATTRIBUTES") {
        std::string indices(count * stride, '\0');
        const auto* bytes = reinterpret_cast<const unsigned char*>(source.data());
        const int error = mode == "TRIANGLES"
                              ? meshopt_decodeIndexBuffer(indices.data(), count, stride, bytes, source.size())
                              : meshopt_decodeIndexSequence(indices.data(), count, stride, bytes, source.size());
        if (error != 0) refuse_packed_data();
        return indices;
    }
    std::string out = decode_attributes(source, count, stride);
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(out.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(out.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(out.data(), count, stride);
    if (filter == "COLOR") (stride == 4 ? undo_colour_filter<std::uint8_t> : undo_colour_filter<std::uint16_t>)(out);
    return out;
}

}  // namespace rigbake::gltf
