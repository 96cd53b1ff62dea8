#include "collector/profile/tally.h"

#include "tests/support/support.h"

#include <random>

namespace pmubench::test {
namespace {

using TalliedPlaces = std::map<std::string, double>;

TalliedPlaces tally_rounds(std::vector<std::vector<Record>> rounds) {
    Tallier tallier(1);
    tallier.identify(1, 0, 10);
    for (std::vector<Record>& round : rounds) {
        tallier.add_round(round);
    }
    const Tally tally = tallier.finish();
    TalliedPlaces events;
    for (const auto& [place, hits] : tally.places) {
        events[tally.files[place.file].path + '+' + std::to_string(place.offset)] = hits[0].events;
    }
    return events;
}

TEST(AddressSpace, AgreesWithAByteByByteModel) {
    std::mt19937 random(2);
    AddressSpace space;
    std::vector<std::optional<FilePlace>> model(96);
    for (std::size_t file = 0; file < 200; ++file) {
        const std::uint64_t start = random() % 64;
        const std::uint64_t length = random() % 24;
        space.map(start, length, {file, 1000});
        for (std::uint64_t i = 0; i < length; ++i) {
            model[start + i] = FilePlace{file, 1000 + i};
        }
        for (std::uint64_t address = 0; address < model.size(); ++address) {
            ASSERT_EQ(space.find(address), model[address]);
        }
    }
}

TEST(Tally, AChildInheritsMappingsUntilItsExec) {
    EXPECT_EQ(
        tally_rounds({{{1, 5, MappingRecord{100, 50, 0, "/sh"}},
                       {2, 6, ForkRecord{5}},
                       {3, 6, SampleRecord{1, 101}},
                       {4, 6, ExecRecord{}},
                       {5, 6, SampleRecord{1, 102}},
                       {6, 6, MappingRecord{100, 50, 1000, "/app"}},
                       {7, 6, SampleRecord{1, 103, 77}},
                       {8, 5, SampleRecord{1, 104}},
                       {9, 5, SampleRecord{1, 104, 0, false}}}}),
        (TalliedPlaces{{"/sh+1", 10}, {"[unknown]+0", 10}, {"/app+1003", 77}, {"/sh+4", 10}, {"[kernel]+0", 10}}));
}

TEST(Tally, AMappingThatArrivesARoundLateStillComesFirst) {
    EXPECT_EQ(tally_rounds({{{20, 5, SampleRecord{1, 101}}}, {{10, 5, MappingRecord{100, 50, 0, "/plugin"}}}}),
              (TalliedPlaces{{"/plugin+1", 10}}));
}

TEST(Tally, GeneratedCodeIsPlacedByAddressAndRegionsAreRespected) {
    EXPECT_EQ(tally_rounds({{{0, 0, RegionRecord{false}},
                             {1, 5, MappingRecord{100, 50, 0, "//anon"}},
                             {2, 5, SampleRecord{1, 101}},
                             {4, 5, SampleRecord{1, 102}},
                             {5, 5, SampleRecord{1, 103}},
                             {3, 0, RegionRecord{true}}}}),
              (TalliedPlaces{{"[anonymous]+102", 10}, {"[anonymous]+103", 10}}));
}

TEST(Tally, AProcessIsForgottenWithItsLastThread) {
    EXPECT_EQ(tally_rounds({{{1, 5, MappingRecord{100, 50, 0, "/app"}},
                             {2, 5, ForkRecord{5}},
                             {3, 5, ExitRecord{}},
                             {4, 5, SampleRecord{1, 101}},
                             {5, 5, ExitRecord{}},
                             {6, 5, SampleRecord{1, 101}}}}),
              (TalliedPlaces{{"/app+1", 10}, {"[unknown]+0", 10}}));
}

} // namespace
} // namespace pmubench::test
