#include "rigbake/io/triangulate.hpp"

#include <numeric>

namespace rigbake {

std::vector<std::array<std::size_t, 3>> triangulate(const std::vector<Vec3>& outline) {
    constexpr std::size_t kMostClipped = 500;  // Ear clipping is cubic at worst; a larger polygon becomes a fan.
    Vec3 normal(0);
    for (std::size_t i = 2; i < outline.size(); ++i)
        normal += glm::cross(outline[i - 1] - outline[0], outline[i] - outline[0]);
    const auto turns_left = [&](std::size_t a, std::size_t b, std::size_t c) {
        return glm::dot(glm::cross(outline[b] - outline[a], outline[c] - outline[a]), normal) > 0;
    };
    std::vector<std::size_t> ring(outline.size());
    std::iota(ring.begin(), ring.end(), 0);
    std::vector<std::array<std::size_t, 3>> triangles;
    for (std::size_t i = 1; ring.size() > 3 && ring.size() <= kMostClipped && i <= ring.size(); ++i) {
        const std::size_t a = ring[i - 1];
        const std::size_t b = ring[i % ring.size()];
        const std::size_t c = ring[(i + 1) % ring.size()];
        const auto is_inside = [&](std::size_t p) {
            return p != a && p != b && p != c && turns_left(a, b, p) && turns_left(b, c, p) && !turns_left(a, c, p);
        };
        if (!turns_left(a, b, c) || std::any_of(ring.begin(), ring.end(), is_inside)) continue;
        triangles.push_back({a, b, c});
        ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(i % ring.size()));
        i = 0;
    }
    for (std::size_t i = 2; i < ring.size(); ++i) triangles.push_back({ring[0], ring[i - 1], ring[i]});
    return triangles;
}

}  // namespace rigbake
