#include "analysis/base/timestamp.h"
#include "tests/support/support.h"

#include <random>

namespace pmubench::test {
namespace {

constexpr std::int64_t march_14_2026 = 1'773'446'400;

TEST(Timestamp, ReadsDatesAsPeopleWriteThem) {
    for (const char* text : {"2026-03-14", " 2026/3/14 ", "20260314", "14.03.2026", "14/03/2026", "3/14/2026",
                             "14 March 2026", "14-Mar-2026", "Mar 14, 2026", "1773446400", "@1773446400",
                             "1773446400000", "2026-03-14T00:00:00Z", "3/14/2026 12:00 AM"}) {
        EXPECT_EQ(parse_time(text), march_14_2026) << text;
    }
}

TEST(Timestamp, ReadsTimesOfDayAndZones) {
    for (const char* text :
         {"2026-03-14T15:30:00", "2026-03-14 15:30", "2026-03-14T15:30:00.75Z", "2026-03-14T21:00:00+05:30",
          "2026-03-14 10:30:00 -0500", "2026-03-14 16:30:00+01", "2026-03-14 15:30:00 UTC", "20260314T153000Z",
          "3/14/2026 3:30:00 PM", "Sat Mar 14 15:30:00 2026", "Sat Mar 14 16:30:00 2026 +0100",
          "Sat, 14 Mar 2026 15:30:00 GMT"}) {
        EXPECT_EQ(parse_time(text), march_14_2026 + 15 * 3600 + 1800) << text;
    }
}

TEST(Timestamp, RefusesWhatIsNoDateOrTwo) {
    EXPECT_TRUE(contains(error_of([] { parse_time("01/02/2026"); }), "ambiguous"));
    for (const char* text :
         {"", "soon", "2026-02-30", "2026-13-01", "46095", "14/03/26", "2026-03-14 10:00 CST", "2026-03-14 25:00"}) {
        EXPECT_TRUE(contains(error_of([&] { parse_time(text); }), "is not a date")) << text;
    }
}

TEST(Timestamp, ReadsWhatItWrites) {
    EXPECT_EQ(format_time(march_14_2026 + 61), "2026-03-14T00:01:01Z");
    std::mt19937 random(1);
    for (int i = 0; i < 500; ++i) {
        const auto time = static_cast<std::int64_t>(random());
        ASSERT_EQ(parse_time(format_time(time)), time);
    }
}

} // namespace
} // namespace pmubench::test
