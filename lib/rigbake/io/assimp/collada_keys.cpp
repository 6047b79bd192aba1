#include "rigbake/io/assimp/collada_keys.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <sstream>

#include "rigbake/base/text.hpp"
#include "rigbake/io/resample.hpp"
#include "rigbake/maths/keyed.hpp"

namespace rigbake {
namespace {

struct ColladaSampler {
    pugi::xml_node node;
    std::string target;
    std::vector<float> times;
    std::vector<float> values;
    std::vector<float> in_tangents;
    std::vector<float> out_tangents;
    std::vector<std::string> modes;  ///< One a key.

    [[nodiscard]] std::size_t width() const { return values.size() / times.size(); }
};

std::vector<std::string> words_of(const char* text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<float> floats_of(std::string_view text) {
    std::vector<float> numbers;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n+", at)) != std::string_view::npos;) {
        double number = 0;
        const char* stop = std::from_chars(text.data() + at, text.data() + text.size(), number).ptr;
        if (stop == text.data() + at)
            fail("an animation holds \"{}\" where a number belongs; export the file again",
                 valid_utf8(text.substr(at, 12)));
        numbers.push_back(static_cast<float>(number));
        at = static_cast<std::size_t>(stop - text.data());
    }
    return numbers;
}

std::vector<ColladaSampler> read_collada_samplers(pugi::xml_node collada) {
    std::map<std::string, pugi::xml_node> by_url;
    for (const pugi::xpath_node& found : collada.select_nodes("library_animations//*[self::source or self::sampler]"))
        by_url[fmt::format("#{}", found.node().attribute("id").value())] = found.node();
    std::vector<ColladaSampler> samplers;
    for (const pugi::xpath_node& channel : collada.select_nodes("library_animations//channel")) {
        // Channels may share a sampler, which is taken once.
        const pugi::xml_node node = std::exchange(by_url[channel.node().attribute("source").value()], {});
        const auto input = [&](const char* semantic, const char* array) {
            return by_url[node.find_child_by_attribute("input", "semantic", semantic).attribute("source").value()]
                .child_value(array);
        };
        ColladaSampler sampler{node,
                               channel.node().attribute("target").value(),
                               floats_of(input("INPUT", "float_array")),
                               floats_of(input("OUTPUT", "float_array")),
                               floats_of(input("IN_TANGENT", "float_array")),
                               floats_of(input("OUT_TANGENT", "float_array")),
                               words_of(input("INTERPOLATION", "Name_array"))};
        if (sampler.times.empty() || sampler.values.empty() || sampler.values.size() % sampler.times.size() != 0)
            continue;
        const auto finite = [](float time) { return std::isfinite(time); };
        if (!std::all_of(sampler.times.begin(), sampler.times.end(), finite) ||
            !std::is_sorted(sampler.times.begin(), sampler.times.end()))
            fail("the key times of \"{}\" do not rise; export the file again", sampler.target);
        sampler.modes.resize(sampler.times.size(),
                             sampler.modes.empty() ? "LINEAR" : std::string(sampler.modes.back()));
        samplers.push_back(std::move(sampler));
    }
    return samplers;
}

/// Whether each value has a tangent either side: one number, or a time and a number.
bool has_tangents(const ColladaSampler& sampler) {
    const std::size_t count = sampler.in_tangents.size();
    return count == sampler.out_tangents.size() &&
           (count == sampler.values.size() || count == 2 * sampler.values.size());
}

double collada_value(const ColladaSampler& sampler, std::size_t key, std::size_t component, double time) {
    const std::size_t a = key * sampler.width() + component;
    const std::size_t b = a + sampler.width();
    const std::string& mode = sampler.modes[key];
    if (key + 1 == sampler.times.size() || mode == "STEP" || time <= sampler.times[key]) return sampler.values[a];
    const double start = sampler.times[key];
    const double end = sampler.times[key + 1];
    double u = (time - start) / (end - start);
    if ((mode != "BEZIER" && mode != "HERMITE") || !has_tangents(sampler))
        return blend(sampler.values[a], sampler.values[b], u);
    // Hermite tangents are derivatives; Bezier ones are control points, a third of a derivative from their keys.
    const auto along = [&](double from, double out, double to, double in) {
        return mode == "HERMITE" ? hermite<double>(from, out, to, in, u)
                                 : hermite<double>(from, 3 * (out - from), to, 3 * (to - in), u);
    };
    const std::size_t stride = sampler.in_tangents.size() / sampler.values.size();
    double low = 0;
    double high = 1;
    for (int step = 0; stride == 2 && step < 30; ++step) {
        u = (low + high) / 2;
        (along(start, sampler.out_tangents[2 * a], end, sampler.in_tangents[2 * b]) < time ? low : high) = u;
    }
    return along(sampler.values[a], sampler.out_tangents[stride * (a + 1) - 1], sampler.values[b],
                 sampler.in_tangents[stride * (b + 1) - 1]);
}

/// Points one of the sampler's inputs at a new source, since others may share the old one.
void replace_input(const ColladaSampler& sampler, const char* semantic, const std::vector<float>& numbers,
                   std::size_t width) {
    const std::string id = fmt::format("{}-sampled-{}", sampler.node.attribute("id").value(), semantic);
    pugi::xml_node source = sampler.node.parent().prepend_child("source");
    source.append_attribute("id") = id.c_str();
    pugi::xml_node array = source.append_child("float_array");
    array.append_attribute("id") = (id + "-array").c_str();
    array.append_attribute("count") = numbers.size();
    array.text() = fmt::format("{}", fmt::join(numbers, " ")).c_str();
    pugi::xml_node accessor = source.append_child("technique_common").append_child("accessor");
    accessor.append_attribute("source") = ('#' + id + "-array").c_str();
    accessor.append_attribute("count") = numbers.size() / width;
    accessor.append_attribute("stride") = width;
    for (std::size_t i = 0; i < width; ++i) accessor.append_child("param").append_attribute("type") = "float";
    sampler.node.find_child_by_attribute("input", "semantic", semantic).attribute("source") = ('#' + id).c_str();
}

/// `frames` is a clip over all the file's keys.
void key_every_frame(const ColladaSampler& sampler, const Clip& frames) {
    constexpr double kOnKey = 1e-4;  // Seconds: key times are written in few digits.
    std::vector<float> times;
    std::vector<float> values;
    std::size_t key = 0;
    const int last = static_cast<int>(std::ceil(frames.frame_at(sampler.times.back() - frames.start)));
    for (int frame = static_cast<int>(frames.frame_at(sampler.times[0] - frames.start)); frame <= last; ++frame) {
        const double time = frames.start + frames.time(frame);
        while (key + 1 < sampler.times.size() && sampler.times[key + 1] <= time + kOnKey) ++key;
        times.push_back(static_cast<float>(time));
        for (std::size_t c = 0; c < sampler.width(); ++c)
            values.push_back(static_cast<float>(collada_value(sampler, key, c, time)));
    }
    replace_input(sampler, "INPUT", times, 1);
    replace_input(sampler, "OUTPUT", values, sampler.width());
}

}  // namespace

ColladaKeys sample_collada_keys(pugi::xml_node collada, std::optional<double> fps, Notes& notes) {
    constexpr std::size_t kMatrixWidth = 16;
    const std::vector<ColladaSampler> samplers = read_collada_samplers(collada);
    if (samplers.empty()) return {fps.value_or(30), false};
    std::vector<std::span<const float>> times;
    double start = HUGE_VAL;
    double end = -HUGE_VAL;
    for (const ColladaSampler& sampler : samplers) {
        times.emplace_back(sampler.times);
        start = std::min<double>(start, sampler.times.front());
        end = std::max<double>(end, sampler.times.back());
    }
    ColladaKeys keys{fps ? *fps : infer_rate(times, start, 30), true};
    Clip frames = make_clip("", end - start, keys.fps, static_cast<int>(samplers.size()));
    frames.start = start;
    std::map<std::string, std::vector<std::string>> unevaluated;
    for (const ColladaSampler& sampler : samplers) {
        const double steps = (sampler.times.back() - sampler.times.front()) * keys.fps;
        const bool sparse = steps > static_cast<double>(sampler.times.size()) - 0.5;
        bool straight = true;
        for (const std::string& mode : std::span(sampler.modes).first(sampler.modes.size() - 1)) {
            const bool known = mode == "STEP" || ((mode == "BEZIER" || mode == "HERMITE") && has_tangents(sampler));
            straight = straight && !known;
            keys.all_stepped = keys.all_stepped && mode == "STEP";
            std::vector<std::string>* targets = sparse && !known && mode != "LINEAR" ? &unevaluated[mode] : nullptr;
            if (targets != nullptr && (targets->empty() || targets->back() != sampler.target))
                targets->push_back(sampler.target);
        }
        // Between two matrices, Assimp's arc is better than a line through their numbers.
        if (!straight || (sparse && sampler.width() != kMatrixWidth)) key_every_frame(sampler, frames);
    }
    for (const auto& [mode, targets] : unevaluated) {
        notes.warn("{}: their {} keys are not evaluated, but joined by straight lines; export a key on every frame",
                   quoted_list(targets, 4), mode);
    }
    return keys;
}

}  // namespace rigbake
