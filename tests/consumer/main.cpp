// consumer INPUT OUTPUT: converts a file, and says whether its motion is the same.

#include <iostream>
#include <rigbake/api/api.hpp>
#include <rigbake/rigbake.hpp>

int main(int argc, char** argv) try {
    if (argc != 3) return 2;
    rigbake::BakeOptions options;
    options.inputs = {argv[1]};
    options.output = argv[2];
    for (const rigbake::BakedFile& file : rigbake::bake(options)) std::cerr << file.error;
    const rigbake::api::Result result = rigbake::api::bake({{argv[1], rigbake::api::read_from_disk(argv[1])}});
    if (!rigbake::api::diff({argv[1], std::nullopt}, {"clip", result.encode().files.at(0).bytes}).passed) return 1;
    std::cout << rigbake::version() << ": " << rigbake::differences(argv[1], argv[2]).size() << " differences\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
