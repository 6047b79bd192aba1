// consumer INPUT OUTPUT: converts a file, and says whether its motion is the same.

#include <iostream>
#include <rigbake/rigbake.hpp>

int main(int argc, char** argv) try {
    if (argc != 3) return 2;
    rigbake::BakeOptions options;
    options.inputs = {argv[1]};
    options.output = argv[2];
    for (const rigbake::BakedFile& file : rigbake::bake(options)) std::cerr << file.error;
    std::cout << rigbake::version() << ": " << rigbake::differences(argv[1], argv[2]).size() << " differences\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
