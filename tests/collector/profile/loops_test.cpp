#include "collector/profile/code/flow_graph.h"
#include "collector/profile/code/loop_nest.h"
#include "collector/profile/loop_table.h"
#include "collector/profile/sampling_plan.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "tests/support/support.h"

#include <elf.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace pmubench::test {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;
using LoopDepths = std::map<std::string, int>;

std::string loops_source() {
    return source_path("tests/workloads/profiled/loops.c");
}

int loops_line_number(const std::string& mark) {
    const std::string text = read_file(loops_source());
    const std::string_view before = std::string_view(text).substr(0, text.find("// " + mark + '\n'));
    return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

std::string loops_line(const std::string& mark, int shift = 0) {
    return "loops.c:" + std::to_string(loops_line_number(mark) + shift);
}

class CompiledLoops {
  public:
    explicit CompiledLoops(const std::string& compiler) {
        const Finished built = box_.shell(compiler + " -o program '" + loops_source() + "'");
        EXPECT_EQ(built.status, 0) << built.err;
        binary_ = Binary::open(box_.path("program"));
    }

    // With `mark`, only those around the code of that line.
    LoopDepths in(const std::string& function, const std::string& mark = "") {
        LoopDepths found;
        const int wanted = mark.empty() ? 0 : loops_line_number(mark);
        for (const Symbol& part : binary_->symbols().parts_of(function)) {
            for (std::uint64_t address = part.address; address < part.address + part.size; ++address) {
                const Loop* loop = binary_->loop_at(address);
                if (loop != nullptr &&
                    (wanted == 0 || binary_->line_at(address).value_or(SourceLine{}).number == wanted)) {
                    found.emplace(loop->head, loop->depth);
                }
            }
        }
        return found;
    }

  private:
    Sandbox box_;
    std::unique_ptr<Binary> binary_;
};

void expect_loops_as_written(const std::string& compiler) {
    SCOPED_TRACE(compiler);
    CompiledLoops loops(compiler);
    const auto outermost = [](const std::vector<std::string>& marks) {
        LoopDepths depths;
        for (const std::string& mark : marks) {
            depths.emplace(loops_line(mark), 1);
        }
        return depths;
    };
    EXPECT_EQ(loops.in("nested"),
              (LoopDepths{{loops_line("outer"), 1}, {loops_line("inner"), 2}, {loops_line("after"), 1}}));
    EXPECT_EQ(loops.in("share_a_body"), outermost({"first", "second"}));
    EXPECT_EQ(loops.in("share_a_loop"), (LoopDepths{{loops_line("helper") + " from " + loops_line("call one"), 1},
                                                    {loops_line("helper") + " from " + loops_line("call two"), 1}}));
    EXPECT_EQ(loops.in("switches"), outermost({"switch one", "switch two"}));
    EXPECT_EQ(loops.in("switches", "in switch one"), outermost({"switch one"}));
    EXPECT_EQ(loops.in("switches", "in switch two"), outermost({"switch two"}));
    EXPECT_EQ(loops.in("with_cold_code"), outermost({"cold"}));
    EXPECT_EQ(loops.in("with_cold_code", "in cold"), outermost({"cold"}));
    EXPECT_EQ(loops.in("scale"), outermost({"vector"}));
    EXPECT_EQ(loops.in("main"), LoopDepths{});
}

std::vector<int> depths_of_nodes(const LoopNest& nest, std::size_t count) {
    std::vector<int> depths;
    for (std::size_t node = 0; node < count; ++node) {
        depths.push_back(nest.innermost[node] == LoopNest::none ? 0 : nest.loops[nest.innermost[node]].depth);
    }
    return depths;
}

std::vector<int> depths_in_code(unsigned machine, std::string_view code) {
    const CodeImage image{machine, [&](std::uint64_t address) { return code.substr(std::min(address, code.size())); }};
    const FlowGraph graph = flow_graph_of(image, {{0, code.size()}});
    return depths_of_nodes(loop_nest_of(graph.successors, graph.entries), graph.instructions.size());
}

// Appends a random structured program, and the depth at which each of its nodes is written.
void write_random_program(std::mt19937& random, int depth, int room, Edges& edges, std::vector<int>& depths) {
    const auto add_node = [&](int at_depth) {
        edges.push_back({edges.size() + 1});
        depths.push_back(at_depth);
        return edges.size() - 1;
    };
    for (unsigned left = 1 + random() % 3; left > 0; --left) {
        const unsigned kind = room > 0 ? random() % 4 : 0;
        const int inner = depth + (kind >= 2 ? 1 : 0);
        const std::size_t head = add_node(inner);
        if (kind > 0) {
            write_random_program(random, inner, room - 1, edges, depths);
            const std::size_t end = add_node(inner);
            if (kind == 3) { // do-while
                edges[end].push_back(head);
            } else { // if, or while
                edges[head].push_back(end + 1);
                edges[end] = {kind == 2 ? head : end + 1};
            }
        }
    }
}

// The same source with a line more at the top, and with a loop added to `nested`, whose inner loop does twice the work.
// Where counts are worked out from the source, loops stay as written: GCC 14 unrolls short ones even at -O2.
constexpr const char* build_two_loop_programs = R"(
mkdir old new && cp "$0" old/loops.c &&
sed -e '1i // one line more' -e 's/WORK(300)/WORK(600)/' \
    -e 's|// room for an edit|while (sink > rows) {\n sink /= 2; }|' "$0" > new/loops.c &&
cc -O2 -fno-unroll-loops -g -o old/app old/loops.c && cc -O2 -fno-unroll-loops -g -o new/app new/loops.c)";

} // namespace

TEST(Loops, NestsAsRandomProgramsAreWritten) {
    std::mt19937 random(17);
    for (int trial = 0; trial < 200; ++trial) {
        Edges edges;
        std::vector<int> depths;
        write_random_program(random, 0, 4, edges, depths);
        edges.emplace_back();
        ASSERT_EQ(depths_of_nodes(loop_nest_of(edges, {0}), depths.size()), depths) << trial;
    }
}

TEST(Loops, TakesACycleWithTwoWaysInForOneLoop) {
    EXPECT_EQ(depths_of_nodes(loop_nest_of({{1, 2}, {2}, {1, 3}, {3, 4}, {}}, {0}), 5), (std::vector{0, 1, 1, 1, 0}));
}

TEST(Loops, StopsNestingAtTheLimit) {
    constexpr std::size_t levels = 500;
    Edges edges(2 * levels + 1);
    for (std::size_t node = 0; node < 2 * levels; ++node) {
        edges[node] = {node + 1, node < levels ? node + 1 : 2 * levels - 1 - node};
    }
    EXPECT_EQ(loop_nest_of(edges, {0}).loops.size(), std::size_t{LoopNest::deepest});
}

TEST(Loops, DecodesArm64OnAnyMachine) {
    const std::vector<std::uint32_t> words{
        0xd2800001, // mov x1, #0
        0xd2800142, // 1: mov x2, #10
        0xb8200041, // 2: ldadd w0, w1, [x2], which Capstone 4 does not know
        0xf1000442, // subs x2, x2, #1
        0x54ffffc1, // b.ne 2b
        0xb5ffff80, // cbnz x0, 1b
        0xd65f0bff, // retaa
        0x17fffff9, // b to the start, which is no loop since nothing leads here
    };
    EXPECT_EQ(depths_in_code(EM_AARCH64, {reinterpret_cast<const char*>(words.data()), 4 * words.size()}),
              (std::vector{0, 1, 2, 2, 2, 1, 0, 0}));
}

TEST(Loops, FollowsAJumpWhoseTableIsUnknown) {
    // 1: jmp *%rax;  dec %ecx;  jnz 1b;  ret
    EXPECT_EQ(depths_in_code(EM_X86_64, "\xff\xe0\xff\xc9\x75\xfa\xc3"), (std::vector{1, 1, 1, 0}));
}

TEST(Loops, AreFoundAsWrittenWhateverTheOptimisation) {
    for (const char* flags : {"-O0", "-O2", "-O3 -fno-pie -no-pie", "-Os -fno-plt"}) {
        expect_loops_as_written(std::string("cc -g ") + flags);
    }
}

TEST(Loops, AreFoundInCodeFromClang) {
    if (!is_installed("clang-16")) {
        GTEST_SKIP() << "clang-16 is not installed";
    }
    expect_loops_as_written("clang-16 -g -O2");
    if (is_installed("ld.lld")) {
        expect_loops_as_written("clang-16 -g -O2 --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -fPIC -shared");
    }
}

TEST(Loops, AreFoundInCodeForArm64) {
    if (!is_installed("aarch64-linux-gnu-gcc")) {
        GTEST_SKIP() << "the cross compiler is not installed";
    }
    for (const char* flags : {"-O0", "-O2 -freorder-blocks-and-partition", "-O3 -march=armv8.3-a+sve"}) {
        expect_loops_as_written(std::string("aarch64-linux-gnu-gcc -g ") + flags);
    }
}

TEST(Loops, AreNamedByOffsetWithoutDebugInformation) {
    std::vector<int> depths;
    for (const auto& [head, depth] : CompiledLoops("cc -O1").in("nested")) {
        EXPECT_TRUE(head.starts_with("+0x")) << head;
        depths.push_back(depth);
    }
    std::ranges::sort(depths);
    EXPECT_EQ(depths, (std::vector{1, 1, 2}));
}

TEST(Loops, AreCountedExactlyAndMatchedAcrossAnEdit) {
    const Sandbox box;
    ASSERT_EQ(box.run({"sh", "-c", build_two_loop_programs, loops_source()}).status, 0);
    const Finished ab = box.pmubench({"ab", "--simulate", "--profile", "loop", "--warmup", "0", "-o", "ab.json",
                                      "--format", "json", "old/app 50", "new/app 50"});
    EXPECT_EQ(ab.status, 1) << ab.err;
    for (const Json& report : {ab.json(), box.pmubench({"compare", "--format", "json", "ab.json"}).json()}) {
        const Json& inner = report.row("sim-instructions", "", {{"line", loops_line("inner", 2)}});
        EXPECT_EQ(inner["difference"].number(), 50 * 50 * 300);
        EXPECT_EQ(inner["depth"].number(), 2);
        EXPECT_EQ(inner["verdict"].text(), "regressed");
        for (const char* mark : {"after", "first", "second"}) {
            EXPECT_EQ(report.row("sim-instructions", "", {{"line", loops_line(mark, 2)}})["difference"].number(), 0);
        }
        const Json& copy = report.row("sim-instructions", "",
                                      {{"line", loops_line("helper", 2) + " from " + loops_line("call two", 2)}});
        EXPECT_NEAR(copy["baseline"].number(), 50 * 200 * 103, 50 * 200);
        EXPECT_EQ(copy["difference"].number(), 0);
    }
}

TEST(Loops, AreFoundInAStrippedProgram) {
    const Sandbox box;
    ASSERT_EQ(box.run({"cc", "-O2", "-fno-unroll-loops", "-s", "-o", "app", loops_source()}).status, 0);
    const Json report = box.pmubench({"run", "--simulate", "--profile", "loop", "-r", "1", "--warmup", "0", "--format",
                                      "json", "--", "./app", "500"})
                            .json();
    const Json& largest = report.row("sim-instructions", "", {{"function", "[app]"}});
    EXPECT_NEAR(largest["mean"].number(), 500 * 500 * 303, 500 * 500);
    EXPECT_EQ(largest["depth"].number(), 2);
    EXPECT_TRUE(largest["labels"]["line"].text().starts_with("0x"));
}

TEST(Loops, GrowAsTheyAreNested) {
    const Sandbox box;
    ASSERT_EQ(box.run({"cc", "-O2", "-fno-unroll-loops", "-g", "-o", "app", loops_source()}).status, 0);
    box.write("sweep.toml", R"([defaults]
simulate = true
profile = "loop"
runs = 1
warmup = 0

[[benchmark]]
name = "app"
command = ["./app", "{n}"]
parameters = { n = [50, 200] }
)");
    const Finished run = box.pmubench({"run", "--suite", "sweep.toml", "-o", "sweep.json"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json report = box.pmubench({"scaling", "--format", "json", "sweep.json"}).json();
    for (const auto& [mark, exponent] : {std::pair{"inner", 2}, {"outer", 1}, {"first", 1}}) {
        EXPECT_NEAR(report.row("sim-instructions", "", {{"line", loops_line(mark)}})["exponent"].number(), exponent,
                    0.01);
    }
}

TEST(Loops, ShareOutSamples) {
    try {
        plan_sampling({ProfileDetail::loop});
    } catch (const Error& error) {
        GTEST_SKIP() << error.what();
    }
    const Sandbox box;
    ASSERT_EQ(box.run({"cc", "-O2", "-g", "-o", "app", loops_source()}).status, 0);
    const Json report = box.pmubench({"run", "--profile", "loop", "-r", "1", "--warmup", "0", "--format", "json", "--",
                                      "./app", "3000"})
                            .json();
    const auto row_of = [&](const char* mark) { return report.row("cpu-time", "", {{"line", loops_line(mark)}}); };
    EXPECT_GT(row_of("inner")["mean"].number(), row_of("after")["mean"].number());
    EXPECT_GT(row_of("after")["mean"].number(), 10 * row_of("outer")["mean"].number());
    EXPECT_EQ(row_of("inner")["depth"].number(), 2);
    EXPECT_EQ(row_of("outer")["depth"].number(), 1);
    EXPECT_EQ(row_of("outer")["labels"]["function"].text(), "nested");
}

} // namespace pmubench::test
