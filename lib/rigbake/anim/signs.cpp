#include "rigbake/anim/signs.hpp"

namespace rigbake {

void make_signs_continuous(std::span<Quatf> rotations) {
    // Most tracks are continuous already, and a loop that only reads can be vectorised.
    int flips = 0;
    for (std::size_t i = 1; i < rotations.size(); ++i) flips += glm::dot(rotations[i - 1], rotations[i]) < 0 ? 1 : 0;
    for (std::size_t i = 1; flips > 0 && i < rotations.size(); ++i) {
        if (glm::dot(rotations[i - 1], rotations[i]) < 0) rotations[i] = -rotations[i];
    }
}

}  // namespace rigbake
