// The interface in memory, for the package in rigbake/, whose _core.pyi gives its types. Names of files cross as bytes,
// since they need not be UTF-8.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "rigbake/api/api.hpp"
#include "rigbake/rigbake.hpp"

namespace {

namespace api = rigbake::api;
namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using PythonReader = std::function<std::optional<nb::bytes>(nb::bytes)>;
using GivenFloats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

std::string from_bytes(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

nb::bytes to_bytes(const std::string& text) {
    return nb::bytes(text.data(), text.size());
}

api::FileReader reader_of(PythonReader read) {
    return [read = std::move(read)](const std::string& name) -> std::optional<std::string> {
        const nb::gil_scoped_acquire held;
        try {
            const std::optional<nb::bytes> bytes = read(to_bytes(name));
            return bytes ? std::optional(from_bytes(*bytes)) : std::nullopt;
        } catch (const nb::python_error& error) {
            throw std::runtime_error(nb::str("{}: {}").format(nb::type_name(error.type()), error.value()).c_str());
        }
    };
}

std::vector<float> floats_of(const GivenFloats& array) {
    return {array.data(), array.data() + array.size()};
}

/// A view that keeps its clip, and so its result, alive.
template <std::vector<float> api::Clip::*kTrack, std::size_t kWidth>
nb::ndarray<nb::numpy, const float> track_view(const api::Clip& clip) {
    const auto frames = static_cast<std::size_t>(clip.frames);
    return {(clip.*kTrack).data(), {frames, (clip.*kTrack).size() / frames / kWidth, kWidth}};
}

void bind_errors(nb::module_& module) {
    const auto add = [&](const char* name, const char* doc, PyObject* base) {
        PyObject* type = PyErr_NewExceptionWithDoc(("rigbake." + std::string(name)).c_str(), doc, base, nullptr);
        module.attr(name) = nb::handle(type);
        return type;
    };
    PyObject* base = add("Error", "Has the message that the program would print.", PyExc_Exception);
    static PyObject* const usage = add("UsageError", "An argument or the config is wrong.", base);
    static PyObject* const file = add("FileError", "A file could not be read, baked or written.", base);
    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const api::Error& error) {
            PyErr_SetString(error.kind == api::Error::Kind::usage ? usage : file, error.what());
        }
    });
}

void bind_files(nb::module_& module) {
    nb::class_<api::File>(module, "File")
        .def_static("on_disk",
                    [](const nb::bytes& path) {
                        return api::File{from_bytes(path), std::nullopt};
                    })
        .def_static("beside_disk",
                    [](const nb::bytes& name, const nb::bytes& bytes) {
                        return api::File{from_bytes(name), from_bytes(bytes), api::read_from_disk};
                    })
        .def_static("in_memory",
                    [](const nb::bytes& name, const nb::bytes& bytes, PythonReader read) {
                        return api::File{from_bytes(name), from_bytes(bytes), reader_of(std::move(read))};
                    })
        .def_static("of_arrays", api::make_file, WithoutGil());
    nb::class_<api::Messages>(module, "Messages")
        .def_ro("warnings", &api::Messages::warnings)
        .def_ro("notes", &api::Messages::notes);
    nb::class_<api::EncodedFile>(module, "EncodedFile")
        .def_prop_ro("name", [](const api::EncodedFile& file) { return to_bytes(file.name); })
        .def_prop_ro("data", [](const api::EncodedFile& file) { return to_bytes(file.bytes); });
    nb::class_<api::Encoded>(module, "Encoded")
        .def_ro("files", &api::Encoded::files)
        .def_ro("messages", &api::Encoded::messages)
        .def_ro("report", &api::Encoded::report)
        .def_ro("previews", &api::Encoded::previews);
    nb::class_<api::Saved>(module, "Saved")
        .def_ro("messages", &api::Saved::messages)
        .def_prop_ro("paths", [](const api::Saved& saved) {
            nb::list paths;
            for (const std::string& path : saved.paths) paths.append(to_bytes(path));
            return paths;
        });
}

void bind_motion(nb::module_& module) {
    using Triple = std::array<double, 3>;
    nb::class_<api::Joint>(module, "Joint")
        .def(nb::init<std::string, int, Triple, std::array<double, 4>, Triple>())
        .def_ro("name", &api::Joint::name)
        .def_ro("parent", &api::Joint::parent)
        .def_ro("translation", &api::Joint::translation)
        .def_ro("rotation", &api::Joint::rotation)
        .def_ro("scale", &api::Joint::scale);
    nb::class_<api::Contact>(module, "Contact")
        .def_ro("part", &api::Contact::part)
        .def_ro("on", &api::Contact::on)
        .def_ro("start_frame", &api::Contact::start_frame)
        .def_ro("end_frame", &api::Contact::end_frame);
    nb::class_<api::Finding>(module, "Finding")
        .def_ro("kind", &api::Finding::kind)
        .def_ro("text", &api::Finding::text)
        .def_ro("joint", &api::Finding::joint)
        .def_ro("time", &api::Finding::time)
        .def_ro("is_added", &api::Finding::is_added);
    using Given = const GivenFloats&;
    nb::class_<api::Clip>(module, "Clip")
        .def("__init__",
             [](api::Clip* self, const std::string& name, double fps, int frames, Given translations, Given rotations,
                Given scales) {
                 new (self)
                     api::Clip{name, fps, frames, floats_of(translations), floats_of(rotations), floats_of(scales)};
             })
        .def_ro("name", &api::Clip::name)
        .def_ro("fps", &api::Clip::fps)
        .def_ro("duration", &api::Clip::duration)
        .def_ro("contacts", &api::Clip::contacts)
        .def_ro("findings", &api::Clip::findings)
        .def_prop_ro("translations", track_view<&api::Clip::translations, 3>)
        .def_prop_ro("rotations", track_view<&api::Clip::rotations, 4>)
        .def_prop_ro("scales", track_view<&api::Clip::scales, 3>);
}

void bind_calls(nb::module_& module) {
    nb::class_<api::Character>(module, "Character")
        .def(nb::init<api::File, std::optional<api::File>>(), nb::arg(), nb::arg().none(), WithoutGil())
        .def("joints", &api::Character::joints)
        .def("messages", &api::Character::messages);
    nb::class_<api::Result>(module, "Result")
        .def("joints", &api::Result::joints)
        .def("clips", &api::Result::clips, nb::rv_policy::reference_internal, WithoutGil())
        .def("messages", &api::Result::messages)
        .def(
            "encode",
            [](const api::Result& result, const std::string& format, bool report, bool preview) {
                return result.encode({format, report, preview});
            },
            WithoutGil())
        .def("save", [](const api::Result& result, const nb::bytes& path, bool overwrite) {
            const std::string name = from_bytes(path);
            const nb::gil_scoped_release released;
            return result.save(name, overwrite);
        });
    nb::class_<api::BakeOptions>(module, "BakeOptions")
        .def(nb::init<std::optional<api::Character>, std::optional<api::File>, std::vector<std::string>,
                      std::optional<double>, std::string, bool, int>(),
             nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    nb::class_<api::Report>(module, "Report")
        .def_ro("json", &api::Report::json)
        .def_ro("passed", &api::Report::passed)
        .def_ro("messages", &api::Report::messages);
    module.def("bake", api::bake, WithoutGil());
    module.def("inspect", api::inspect, nb::arg(), nb::arg().none(), WithoutGil());
    module.def("check", api::check, nb::arg(), nb::arg().none(), WithoutGil());
    module.def("diff", api::diff, WithoutGil());
    module.def("version", rigbake::version);
}

}  // namespace

NB_MODULE(_core, module) {
    nb::set_leak_warnings(false);  // A program that ends with a character still in use has made no mistake.
    bind_errors(module);
    bind_files(module);
    bind_motion(module);
    bind_calls(module);
}
