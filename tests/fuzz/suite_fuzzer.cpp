#include "analysis/io/config.h"
#include "collector/engine/plan.h"
#include "collector/suite/suite_file.h"
#include "tests/fuzz/fuzz.h"

namespace pmubench {

// Everything up to --dry-run; nothing is executed.
void fuzz(std::string_view input) {
    const TomlValue document = TomlValue::parse(input, "suite.toml");
    parse_config(document);
    describe_plan(plan_suite(parse_suite(document, "suite.toml", {.all_variants = input.size() % 2 == 0}), {}));
}

} // namespace pmubench
