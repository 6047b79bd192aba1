#include "rigbake/layers/contact/foot_roll.hpp"

#include "rigbake/body/legless.hpp"

namespace rigbake {

void check_layer(const FootRoll& settings, const std::string& place, LayerContext& context) {
    if (is_legless(context.character)) return;
    require_roles(context.character,
                  {"left_upper_leg", "left_lower_leg", "left_foot", "right_upper_leg", "right_lower_leg", "right_foot"},
                  place);
    const auto is_given = [&](std::size_t k) {
        return !settings.hints.contacts[k].value_or(std::vector<TimeSpan>()).empty();
    };
    if ((is_given(2) || is_given(3)) && legs_of(context.character).size() < 4) {
        throw UsageError(fmt::format(R"({}/contacts: {} has no front legs; give only "left" and "right")", place,
                                     context.character.file));
    }
    static_cast<void>(ground_of(settings.ground, {}, context));
}

}  // namespace rigbake
