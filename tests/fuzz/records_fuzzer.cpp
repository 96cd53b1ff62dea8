#include "collector/profile/tally.h"
#include "tests/fuzz/fuzz.h"

namespace pmubench {

// The bytes of a ring buffer.
void fuzz(std::string_view input) {
    std::vector<Record> records;
    parse_records(input, records);
    std::uint64_t samples = 0;
    for (const Record& record : records) {
        samples += std::holds_alternative<SampleRecord>(record.body) ? 1 : 0;
    }
    Tallier tallier(2);
    tallier.identify(0, 0, 1000);
    tallier.identify(1, 1, 0);
    tallier.add_round(records);
    const Tally tally = tallier.finish();
    require(tally.samples <= samples, "no sample is made up");
}

} // namespace pmubench
