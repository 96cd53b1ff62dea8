#include "collector/engine/journal.h"

#include "tests/support/support.h"

#include <algorithm>

namespace pmubench::test {

TEST(Journal, KeepsEveryWholeEntryWhereverItIsCut) {
    const Sandbox box;
    const Result entry = result_of({series_of("a", {{"wall-time", {1, 2}}})});
    {
        Journal journal(box.path("whole"), "print", 0);
        journal.record("0", entry);
        journal.record("1", entry);
        journal.hold("2", entry);
    }
    const std::string whole = box.read("whole");
    for (std::size_t cut = whole.size() % 37; cut <= whole.size(); cut += 37) {
        const std::string text = whole.substr(0, cut);
        const std::string path = box.write("cut", text);
        const auto kept = static_cast<std::size_t>(std::max<long>(std::count(text.begin(), text.end(), '\n') - 1, 0));
        Journal(path, "print", Journal::all_entries).record("later", entry);
        const std::vector<Journal::Entry> entries = Journal::read(path, "print");
        ASSERT_EQ(entries.size(), kept + 1) << cut;
        EXPECT_EQ(entries.back().key, "later");
        EXPECT_EQ(entries.front().result.series, entry.series);
    }
}

TEST(Journal, RefusesAnotherFingerprintAndASecondWriter) {
    const Sandbox box;
    const std::string path = box.path("journal");
    {
        Journal journal(path, "one", 0);
        journal.record("0", {});
        EXPECT_TRUE(contains(error_of([&] { const Journal second(path, "one", 0); }), "another pmubench"));
    }
    EXPECT_TRUE(contains(error_of([&] { const Journal other(path, "two", Journal::all_entries); }), "have changed"));
    EXPECT_EQ(Journal::read(path, "one").size(), 1U);
}

} // namespace pmubench::test
