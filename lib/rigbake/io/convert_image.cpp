#include "rigbake/io/textures.hpp"

#include <climits>
#include <memory>

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_MAX_DIMENSIONS 16384
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#if __has_include(<stb/stb_image.h>)
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#else
#include <stb_image.h>
#include <stb_image_write.h>
#endif

namespace rigbake {

std::string convert_to_png(std::string_view bytes) {
    constexpr std::size_t kMostPixelsAByte = 64;  // A run in a TGA has at most 128 pixels, and takes two bytes or more.
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
    int width = 0;
    int height = 0;
    int channels = 0;
    if (stbi_info_from_memory(data, size, &width, &height, &channels) == 0 ||
        static_cast<std::size_t>(std::llabs(static_cast<long long>(width) * height)) > kMostPixelsAByte * bytes.size())
        return {};
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(data, size, &width, &height, &channels, 0), stbi_image_free);
    std::string png;
    const auto take = [](void* out, void* part, int count) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(part), count);
    };
    if (pixels && width > 0 && height > 0) stbi_write_png_to_func(take, &png, width, height, channels, pixels.get(), 0);
    return png;
}

}  // namespace rigbake
