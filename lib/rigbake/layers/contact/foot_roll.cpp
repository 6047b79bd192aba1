#include "rigbake/layers/contact/foot_roll.hpp"

namespace rigbake {
namespace {

constexpr std::array<const char*, 4> kContactKeys{"left", "right", "front_left", "front_right"};

std::optional<std::vector<TimeSpan>> read_spans(const Field& field) {
    if (!field.present()) return std::nullopt;
    std::vector<TimeSpan> spans;
    for (const Field& item : field.items()) {
        const std::optional<std::vector<double>> times = item.numbers(2);
        if (times && (*times)[1] <= (*times)[0]) item.error("it ends before it starts; give [start, end] in seconds");
        if (times) spans.push_back({(*times)[0], (*times)[1]});
    }
    return spans;
}

}  // namespace

void read_settings(const Field& field, FootRoll& settings) {
    read_amount(field["weight"], settings.weight);
    assign(read_degrees(field["heel_strike_deg"], {0, 45}), settings.heel_strike);
    assign(read_degrees(field["toe_off_deg"], {0, 70}), settings.toe_off);
    assign(field["blend_s"].number({0.05, 2}), settings.blend_s);
    if (const std::optional<double> mm = field["clearance_mm"].number({0, 300})) settings.clearance_m = *mm / 1000;
    settings.hints.points = {read_vector(field["heel"]), read_vector(field["toe_tip"])};
    settings.ground = read_ground(field["ground"]);
    settings.hints.ground_velocity = settings.ground.velocity;
    for (std::size_t k = 0; k < kContactKeys.size(); ++k)
        settings.hints.contacts[k] = read_spans(field["contacts"][kContactKeys[k]]);
}

void check_layer(const FootRoll& settings, const std::string& place, LayerContext& context) {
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
