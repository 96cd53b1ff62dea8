#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "tests/fuzz/fuzz.h"

namespace pmubench {

// One definition to a line, over measured, multiplexed and reported inputs.
void fuzz(std::string_view input) {
    Result result{.series = {{.key = {"benchmark"}}}};
    Series& series = result.series.front();
    for (const double value : {0.0, 3.0, 1e300}) {
        series.column("cycles").add(Reading::of(value));
        series.column("L1-dcache-loads").add(Reading::counted(value + 1, 10, 5));
    }
    series.column("cpu/event=0x3c/u").reported = Reported{.mean = 2, .n = 3, .stddev = 1};

    std::vector<Definition> definitions;
    for (const std::string_view line : split(input, '\n')) {
        definitions.push_back(parse_definition(line));
    }
    derive(result, definitions);
}

} // namespace pmubench
