#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rigbake/base/error.hpp"
#include "rigbake/base/files.hpp"

namespace rigbake::cli {

enum ExitCode { kDone = 0, kWrongUsage = 2, kFileFailed = 3 };

struct BakeArguments {
    std::vector<std::string> inputs;
    std::string output;
    std::string config;
    std::string target;
    std::string format;
    std::vector<std::string> clips;
    std::optional<double> fps;
    std::string report;
};

struct InspectArguments {
    std::string file;
    std::string config;
    bool json = false;
    bool detailed = false;
};

struct InitArguments {
    std::string file;
    std::string target;
    std::string output;
};

ExitCode run_init(const InitArguments& arguments);
ExitCode run_bake(const BakeArguments& arguments);
ExitCode run_inspect(const InspectArguments& arguments);

}  // namespace rigbake::cli
