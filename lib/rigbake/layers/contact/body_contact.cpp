#include "rigbake/layers/contact/body_contact.hpp"

#include "rigbake/body/body_joint.hpp"
#include "rigbake/body/legless.hpp"

namespace rigbake {

void check_layer(const BodyContactLayer& settings, const std::string& place, LayerContext& context) {
    if (is_legless(context.character)) return;
    require_roles(
        context.character,
        {"hips", "left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
        place);
    if (body_joint(context.character) == kNoJoint) {
        throw UsageError(fmt::format("{}: the hips and legs of {} are in different trees; parent them to one root",
                                     place, context.character.file));
    }
    if (settings.ground) static_cast<void>(ground_of(*settings.ground, {}, context));
}

}  // namespace rigbake
