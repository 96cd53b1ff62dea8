#include "analysis/io/read.h"
#include "analysis/io/result_file.h"
#include "tests/fuzz/fuzz.h"

#include <sstream>

namespace pmubench {
namespace {

// One input in eight is read as a format that it need not resemble, as --input-format allows.
Result read_input(std::string_view input) {
    static const std::vector<std::string> formats = input_format_names();
    const std::size_t choice = choice_of(input, 8 * formats.size());
    try {
        return read_result_text(std::string(input), "input",
                                {.format = choice < formats.size() ? formats[choice] : ""});
    } catch (const Error& error) {
        require(std::string_view(error.what()).starts_with("input:"), "an error names the file");
        throw;
    }
}

} // namespace

void fuzz(std::string_view input) {
    const Result result = read_input(input);
    std::ostringstream out;
    write_result(out, result);
    const std::string saved = out.str();
    if (saved.find("\ufffd") == std::string::npos) { // which stands for any byte that was not UTF-8
        require_no_error([&] { require(parse_result(saved, "saved") == result, "a result survives saving"); });
    }
}

} // namespace pmubench
