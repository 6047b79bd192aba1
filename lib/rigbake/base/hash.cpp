#include "rigbake/base/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>
#include <memory>
#include "rigbake/base/limits.hpp"

namespace rigbake {
namespace {

std::string hex_digits(XXH128_hash_t hash) {
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string hash_bytes(std::string_view bytes) {
    return hex_digits(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hash_file(const Path& path) {
    if (!is_file(path)) return "missing";
    if (std::error_code ignored; std::filesystem::file_size(path, ignored) > limits::kFileBytes) return "too large";
    std::ifstream in(path, std::ios::binary);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    std::vector<char> block(std::size_t{1} << 16U);
    while (in.read(block.data(), std::ssize(block)).gcount() > 0)
        XXH3_128bits_update(state.get(), block.data(), in.gcount());
    return in.eof() ? hex_digits(XXH3_128bits_digest(state.get())) : "missing";
}

std::uint64_t stable_number(std::string_view text) {
    return XXH64(text.data(), text.size(), 0);
}

}  // namespace rigbake
