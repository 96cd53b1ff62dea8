#include "analysis/model/units.h"

#include "analysis/base/text.h"
#include "analysis/model/metric.h"

namespace pmubench {

UnitScale unit_scale(std::string_view spelling) {
    static const auto known = [] {
        std::map<std::string, UnitScale, std::less<>> table;
        const auto add = [&](std::string_view names, const UnitScale& scale) {
            for (const std::string_view name : split(names, ' ')) {
                table.emplace(name, scale);
            }
        };
        add("ns nsec nanosecond nanoseconds", {units::seconds, 1, 1e9});
        add("us \u00b5s \u03bcs usec microsecond microseconds", {units::seconds, 1, 1e6});
        add("ms msec millisecond milliseconds", {units::seconds, 1, 1e3});
        add("s sec secs second seconds", {units::seconds});
        add("min minute minutes", {units::seconds, 60});
        add("h hour hours", {units::seconds, 3600});
        add("b byte bytes", {units::bytes});
        add("kb", {units::bytes, 1e3});
        add("mb", {units::bytes, 1e6});
        add("gb", {units::bytes, 1e9});
        add("kib", {units::bytes, 0x1p10});
        add("mib", {units::bytes, 0x1p20});
        add("gib", {units::bytes, 0x1p30});
        add("% percent", {units::ratio, 1, 100});
        add("ratio", {units::ratio});
        add("count", {units::count});
        add("state", {units::state});
        return table;
    }();
    const bool is_bits = spelling == "Kb" || spelling == "Mb" || spelling == "Gb";
    const auto found = known.find(lower_case(spelling));
    return found != known.end() && !is_bits ? found->second : UnitScale{std::string(spelling)};
}

} // namespace pmubench
