// rigbake_bench_call bake|encode SOURCE TARGET ROUNDS: prints the processor seconds of each call with a prepared
// character, for scripts/benchmark_packages.py to compare the packages with.

#include <ctime>
#include <iostream>

#include "rigbake/api/api.hpp"

int main(int argc, char** argv) try {
    namespace api = rigbake::api;
    if (argc != 5) return 2;
    const api::File source{"clip", api::read_from_disk(argv[2]).value()};
    api::BakeOptions options{api::Character({argv[3], std::nullopt})};
    options.threads = 1;
    const bool encodes = std::string(argv[1]) == "encode";
    for (int round = std::stoi(argv[4]); round > 0; --round) {
        const std::clock_t start = std::clock();
        if (encodes ? api::bake({source}, options).encode({"glb", true}).files.empty()
                    : api::bake({source}, options).clips().empty())
            return 3;
        std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 3;
}
