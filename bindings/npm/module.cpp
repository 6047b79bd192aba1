// The interface in memory, for src/engine.ts, which gives the types of the objects that pass through here.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include "rigbake/api/api.hpp"

namespace {

namespace api = rigbake::api;
using emscripten::typed_memory_view;
using emscripten::val;

template <class T>
std::optional<T> optional_of(const val& value) {
    return value.isUndefined() ? std::nullopt : std::optional(value.as<T>());
}

std::string bytes_of(const val& array) {
    std::string bytes(array["length"].as<std::size_t>(), '\0');
    val(typed_memory_view(bytes.size(), reinterpret_cast<std::uint8_t*>(bytes.data()))).call<void>("set", array);
    return bytes;
}

/// A copy, since the module's memory moves when it grows.
template <class T>
val typed_array(const T* values, std::size_t count) {
    return val(typed_memory_view(count, values)).call<val>("slice");
}

api::File file_of(const val& file) {
    const auto read = [callback = file["read"]](const std::string& name) -> std::optional<std::string> {
        const val answer = callback(name);
        if (answer.isString()) throw std::runtime_error(answer.as<std::string>());
        return answer.isUndefined() ? std::nullopt : std::optional(bytes_of(answer));
    };
    return {file["name"].as<std::string>(), bytes_of(file["bytes"]), read};
}

std::optional<api::File> optional_file(const val& file) {
    return file.isUndefined() ? std::nullopt : std::optional(file_of(file));
}

template <class Items, class Convert>
val list_of(const Items& items, Convert convert) {
    val list = val::array();
    for (const auto& item : items) list.call<void>("push", convert(item));
    return list;
}

template <class Items>
val list_of(const Items& items) {
    return list_of(items, [](const auto& item) { return val(item); });
}

val object_of(std::initializer_list<std::pair<const char*, val>> members) {
    val object = val::object();
    for (const auto& [key, value] : members) object.set(key, value);
    return object;
}

val messages_object(const api::Messages& messages) {
    return object_of({{"warnings", list_of(messages.warnings)}, {"notes", list_of(messages.notes)}});
}

val joint_object(const api::Joint& joint) {
    return object_of({{"name", val(joint.name)},
                      {"parent", val(joint.parent)},
                      {"translation", list_of(joint.translation)},
                      {"rotation", list_of(joint.rotation)},
                      {"scale", list_of(joint.scale)}});
}

val clip_object(const api::Clip& clip) {
    const auto floats = [](const std::vector<float>& values) { return typed_array(values.data(), values.size()); };
    return object_of({{"name", val(clip.name)},
                      {"fps", val(clip.fps)},
                      {"frames", val(clip.frames)},
                      {"duration", val(clip.duration)},
                      {"translations", floats(clip.translations)},
                      {"rotations", floats(clip.rotations)},
                      {"scales", floats(clip.scales)}});
}

val file_object(const api::EncodedFile& file) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(file.bytes.data());
    return object_of({{"name", val(file.name)}, {"bytes", typed_array(bytes, file.bytes.size())}});
}

val report_object(const api::Report& report) {
    return object_of(
        {{"json", val(report.json)}, {"passed", val(report.passed)}, {"messages", messages_object(report.messages)}});
}

/// An Error goes back as a value, since JavaScript cannot read one that is thrown.
template <class Work>
val answer(Work work) {
    try {
        return object_of({{"value", work()}});
    } catch (const api::Error& error) {
        const std::string kind = error.kind == api::Error::Kind::usage ? "usage" : "file";
        return object_of({{"error", val(std::string(error.what()))}, {"kind", val(kind)}});
    }
}

val load_character(const val& file, const val& config) {
    return answer([&] {
        const auto character = std::make_shared<api::Character>(file_of(file), optional_file(config));
        return object_of({{"handle", val(character)},
                          {"joints", list_of(character->joints(), joint_object)},
                          {"messages", messages_object(character->messages())}});
    });
}

val bake(const val& request) {
    return answer([&] {
        std::vector<api::File> sources;
        for (const val& source : emscripten::vecFromJSArray<val>(request["sources"]))
            sources.push_back(file_of(source));
        api::BakeOptions options;
        if (!request["target"].isUndefined()) options.target = *request["target"].as<std::shared_ptr<api::Character>>();
        options.config = optional_file(request["config"]);
        options.clips = emscripten::vecFromJSArray<std::string>(request["clips"]);
        options.fps = optional_of<double>(request["fps"]);
        options.format = request["format"].as<std::string>();
        options.threads = 1;
        const api::Result result = api::bake(std::move(sources), options);
        const api::Encoded encoded = result.encode({options.format, true, request["preview"].as<bool>()});
        val made = object_of({{"files", list_of(encoded.files, file_object)},
                              {"report", val(encoded.report)},
                              {"previews", list_of(encoded.previews)},
                              {"messages", messages_object(encoded.messages)}});
        if (request["tracks"].as<bool>())
            made.set("tracks", object_of({{"joints", list_of(result.joints(), joint_object)},
                                          {"clips", list_of(result.clips(), clip_object)}}));
        return made;
    });
}

val inspect(const val& file, const val& config) {
    return answer([&] { return report_object(api::inspect(file_of(file), optional_file(config))); });
}

val check(const val& file, const val& config) {
    return answer([&] { return report_object(api::check(file_of(file), optional_file(config))); });
}

val diff(const val& golden, const val& other, double position_mm, double rotation_deg) {
    return answer([&] { return report_object(api::diff(file_of(golden), file_of(other), position_mm, rotation_deg)); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(rigbake) {
    emscripten::class_<api::Character>("Character").smart_ptr<std::shared_ptr<api::Character>>("CharacterHandle");
    emscripten::function("loadCharacter", load_character);
    emscripten::function("bake", bake);
    emscripten::function("inspect", inspect);
    emscripten::function("check", check);
    emscripten::function("diff", diff);
}
