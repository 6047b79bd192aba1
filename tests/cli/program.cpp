#include "cli/program.hpp"

#include "rigbake/base/escape.hpp"

namespace rigbake {

Outcome shell(const std::string& command) {
    if (!is_file(scratch("tall.glb"))) write_scratch("tall.glb", read_file(sample("tall")));
    const std::string script =
        fmt::format("cd \"$(dirname \"$0\")\" && PATH=\"$(cd {} && pwd):$PATH\" && ({}) >stdout.txt 2>stderr.txt",
                    shell_word(RIGBAKE_PROGRAM_FOLDER), command);
    const int code = run_script(write_scratch(".command.sh", script));
    return {code, read_file(scratch("stdout.txt")), read_file(scratch("stderr.txt"))};
}

void expect_refusal(const std::string& arguments, int code, const std::string& message) {
    const Outcome outcome = run_rigbake(arguments);
    EXPECT_EQ(outcome.code, code) << arguments;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("error: "), HasSubstr(message)));
    EXPECT_EQ(outcome.out, "");
}

Json scratch_json(const std::string& name) {
    return Json::parse(read_file(scratch(name)));
}

}  // namespace rigbake
