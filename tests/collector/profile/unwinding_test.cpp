#include "collector/profile/perf_map.h"
#include "collector/profile/tally.h"
#include "collector/profile/waits.h"
#include "tests/support/support.h"

#include <algorithm>
#include <dwarf.h>
#include <random>

namespace pmubench::test {
namespace {

std::string stack_of_words(const std::vector<std::uint64_t>& words) {
    return {reinterpret_cast<const char*>(words.data()), 8 * words.size()};
}

TEST(CfiExpression, GivesTheFrameOfAStubBeforeAndAfterItsPush) {
    const std::vector<DwarfOperation> stub{{DW_OP_breg7, 8}, {DW_OP_breg16, 0}, {DW_OP_lit15},
                                           {DW_OP_and},      {DW_OP_lit11},     {DW_OP_ge},
                                           {DW_OP_lit3},     {DW_OP_shl},       {DW_OP_plus}};
    Registers registers{};
    registers[7] = 1000;
    registers[16] = 0x4006;
    EXPECT_EQ(evaluate_cfi(stub, registers, 0, {}), 1008);
    registers[16] = 0x400b;
    EXPECT_EQ(evaluate_cfi(stub, registers, 0, {}), 1016);
}

TEST(CfiExpression, ReadsOnlyWithinTheStack) {
    const std::string stack = stack_of_words({11, 22});
    const auto word_at = [&](std::uint64_t address) {
        const std::vector<DwarfOperation> read{{DW_OP_constu, address}, {DW_OP_deref}};
        return evaluate_cfi(read, {}, 0, {1000, stack});
    };
    EXPECT_EQ(word_at(1008), 22);
    EXPECT_EQ(word_at(1009), std::nullopt);
    EXPECT_EQ(word_at(999), std::nullopt);
}

TEST(Unwinder, FollowsFramePointersThroughGeneratedCodeAndSaysWhyItStops) {
    AddressSpace space;
    space.map(0x100, 0x100, {0, 0x100});
    const std::vector<MappedFile> files{{MappedFile::anonymous, "", 5}};
    Registers registers{};
    registers[cpu_registers::program_counter] = 0x110;
    registers[cpu_registers::stack_pointer] = 1000;
    registers[cpu_registers::frame_pointer] = 1008;
    const auto unwind = [&](std::uint64_t last_frame) {
        return Unwinder().unwind(registers, stack_of_words({0, 1024, 0x121, 1040, 0x121, last_frame, 0x131}), space,
                                 files);
    };
    EXPECT_EQ(unwind(2000).places, (std::vector<FilePlace>{{0, 0x110}, {0, 0x120}, {0, 0x130}}));
    EXPECT_EQ(unwind(2000).end, StackEnd::too_deep);
    EXPECT_EQ(unwind(1008).end, StackEnd::no_rule); // a cycle
}

TEST(Unwinder, EndsWithinTheMappedCodeWhateverTheStackHolds) {
    constexpr std::uint64_t code = 0x10000, top = 0x700000;
    const std::vector<MappedFile> files{{workload_path("call_paths")}, {MappedFile::vdso}, {"/no/such/file"}};
    AddressSpace space;
    for (std::size_t file = 0; file < files.size(); ++file) {
        space.map(code + 0x2000 * file, 0x2000, {file, 0});
    }
    std::mt19937_64 random(3);
    const auto draw = [&] { return random() % 3 != 0 ? code + random() % 0x6000 : top + 8 * (random() % 70); };
    Unwinder unwinder;
    std::size_t deepest = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        Registers registers{};
        std::vector<std::uint64_t> words(64);
        std::ranges::generate(registers, draw);
        std::ranges::generate(words, draw);
        registers[cpu_registers::stack_pointer] = top;
        const UnwoundStack stack = unwinder.unwind(registers, stack_of_words(words), space, files);
        ASSERT_LE(stack.places.size(), words.size() + 2);
        ASSERT_TRUE(std::ranges::all_of(stack.places, [](FilePlace place) { return place.offset <= 0x2000; }));
        deepest = std::max(deepest, stack.places.size());
    }
    EXPECT_GE(deepest, 3);
}

TEST(StackTally, StaysWithinItsBoundAndKeepsTheSharesOfInnerFrames) {
    std::mt19937 random(4);
    StackTally tally(2000);
    for (int sample = 0; sample < 20'000; ++sample) {
        // The innermost frame is what a merge loses first. One stack in ten is always the same.
        std::vector<FilePlace> stack{{1, random() % 4 == 0 ? 1U : 2U}, {0, random()}, {0, random() % 50}, {0, 0}};
        tally.add(sample % 10 == 0 ? std::vector<FilePlace>{{2, 0}, {0, 0}} : stack, 0, {1, 10, 100});
        ASSERT_LE(tally.nodes().size(), 2000);
    }
    std::map<FilePlace, double> by_leaf;
    for (const auto& [end, hits] : tally.ends()) {
        by_leaf[tally.nodes()[end.node].place] += hits.events;
    }
    EXPECT_EQ((by_leaf[{2, 0}]), 20'000);
    EXPECT_EQ((by_leaf[{1, 1}] + by_leaf[{1, 2}]), 180'000);
    EXPECT_NEAR((by_leaf[{1, 1}]) / 180'000, 0.25, 0.05);
}

TEST(Waits, CountFromBlockingToRunningWithinRegions) {
    using Kind = SwitchRecord::Kind;
    std::vector<Record> records;
    const auto away = [&](std::uint32_t thread, std::uint64_t from, std::uint64_t until, Kind kind) {
        records.push_back({from, 5, SampleRecord{1, 0, 1, false}, thread});
        records.push_back({from, 5, SwitchRecord{kind}, thread});
        records.push_back({until, 5, SwitchRecord{Kind::resumed}, thread});
    };
    away(5, 10, 30, Kind::blocked);
    away(6, 20, 23, Kind::blocked);
    away(5, 40, 90, Kind::preempted);
    away(6, 900, 2400, Kind::blocked);
    records.push_back({1000, 0, RegionRecord{false}});
    records.push_back({2000, 0, RegionRecord{true}});
    Tallier tallier(2);
    tallier.identify(1, 1, 1, Tallier::Use::wait);
    tallier.add_round(records);
    const Tally tally = tallier.finish();
    ASSERT_EQ(tally.stacks.ends().size(), 1);
    EXPECT_EQ(tally.stacks.ends().begin()->second.events, 20 + 3 + 100 + 400);
    EXPECT_EQ(tally.stacks.ends().begin()->second.samples, 3);
}

TEST(Waits, AreNotBlamedOnTheRuntimeWithinAProgram) {
    for (const char* name : {"__lll_lock_wait", "pthread_mutex_lock", "_ZNSt5mutex4lockEv", "read",
                             "_ZL20__gthread_mutex_lockP15pthread_mutex_t", "runtime.futex"}) {
        EXPECT_TRUE(is_runtime_function(name)) << name;
    }
    for (const char* name : {"main", "read_input", "_ZN5Queue3popEv", "__solver_MOD_step",
                             "_ZNSt6thread11_State_implINS_8_InvokerISt5tupleIJZ4mainEUlvE_EEEEE6_M_runEv"}) {
        EXPECT_FALSE(is_runtime_function(name)) << name;
    }
}

TEST(PerfMap, TheLastLineForAnAddressCountsAndDamageIsSkipped) {
    const std::string map = "100 20 old\n"
                            "0x0000000000000200 0x0000000000000010 long App.parse(int, int)\r\n"
                            "no line of a map\n\n"
                            "110 8 new \xff\n"
                            "ffffffffffffffff ffffffffffffffff wraps\n"
                            "300 10";
    EXPECT_EQ(names_in_perf_map(map, {0xff, 0x100, 0x117, 0x118, 0x120, 0x20f, 0x300}),
              (std::map<std::uint64_t, std::string>{
                  {0x100, "old"}, {0x117, "new \uFFFD"}, {0x118, "old"}, {0x20f, "long App.parse(int, int)"}}));
}

TEST(PerfMap, AFunctionHasOneNameInEveryTierAndCheckout) {
    for (const auto& [listed, name] :
         std::map<std::string, std::string>{{"JS:*parse /a/app.js:12:3", "parse (app.js)"},
                                            {"JS:~parse /my work/app.js:14:3", "parse (app.js)"},
                                            {"LazyCompile:^parse file:///b/app.js:12", "parse (app.js)"},
                                            {"JS:~get size node:internal/map:7:1", "get size (map)"},
                                            {"JS:* /a/app.js:12:3", "<anonymous> (app.js:12)"},
                                            {"py::Reader.parse:/a/app.py", "Reader.parse (app.py)"},
                                            {"Function::call", "Function::call"},
                                            {"Builtin:ArrayPush", "Builtin:ArrayPush"}}) {
        EXPECT_EQ(generated_function_name(listed), name);
    }
}

} // namespace
} // namespace pmubench::test
