#include "collector/profile/binary.h"

#include "analysis/base/text.h"
#include "collector/profile/code_hash.h"
#include "collector/profile/x86_instruction.h"
#include "tests/support/support.h"

#include <elf.h>

namespace pmubench::test {
namespace {

std::string hash_in(const std::string& workload, const char* function) {
    return Binary::open(workload_path(workload))->code_of(function).hash;
}

TEST(CodeHash, StaysWhenCodeAndDataOnlyMove) {
    for (const char* function : {"refers_to_others", "has_a_constant", "calls_a_helper"}) {
        EXPECT_EQ(hash_in("moving", function), hash_in("moving_moved", function)) << function;
    }
}

TEST(CodeHash, ChangesWithAConstantOrACallee) {
    EXPECT_NE(hash_in("moving", "has_a_constant"), hash_in("moving_edited", "has_a_constant"));
    EXPECT_NE(hash_in("moving", "calls_a_helper"), hash_in("moving_edited", "calls_a_helper"));
    EXPECT_EQ(hash_in("moving", "refers_to_others"), hash_in("moving_edited", "refers_to_others"));
}

TEST(CodeHash, IsFnv1aForGood) {
    EXPECT_EQ(code_hash("a"), "af63dc4c8601ec8c");
}

TEST(CodeHash, Arm64PagesAndCallsAreTakenOutButFieldOffsetsAreNot) {
    const auto placeless = [](std::vector<std::uint32_t> words) {
        return placeless_code({reinterpret_cast<const char*>(words.data()), 4 * words.size()}, 0x1000,
                              {EM_AARCH64, 0, 0, [](std::uint64_t) { return "callee"; }});
    };
    // adrp x1, PAGE; add x1, x1, LOW; ldr x0, [x1, FIELD]; bl callee
    const std::string original = placeless({0x90000101, 0x91004021, 0xf9400420, 0x94000100});
    EXPECT_EQ(original, placeless({0xb0000201, 0x91008021, 0xf9400420, 0x97fffe00}));
    EXPECT_NE(original, placeless({0x90000101, 0x91004021, 0xf9400820, 0x94000100}));
}

#ifdef __x86_64__
TEST(X86Instruction, LengthsAgreeWithObjdumpOnTheCLibrary) {
    // One line of bytes for each distinct start of an instruction. objdump joins FWAIT to what follows it.
    const Finished listing = Sandbox().shell(
        "objdump -d -j .text --insn-width=16 \"$(ldd /bin/sh | awk '/libc\\.so/ { print $3 }')\" |"
        "awk -F '\t' 'NF > 2 && $2 !~ /^9b/ && $3 !~ /bad/ && !seen[substr($2, 1, 12)]++ { print $2 }'");
    std::size_t checked = 0;
    for (const std::string_view line : split(trim(listing.out), '\n')) {
        std::string code;
        for (const std::string_view byte : split(trim(line), ' ')) {
            code += static_cast<char>(std::stoi(std::string(byte), nullptr, 16));
        }
        ASSERT_EQ(decode_x86(code + "padding").value().length, code.size()) << line;
        ASSERT_EQ(decode_x86(code.substr(0, code.size() - 1)), std::nullopt) << line;
        ++checked;
    }
    EXPECT_GT(checked, 10000);
}
#endif

TEST(Symbols, ClonesFoldIntoTheirFunctionAndOnlyMangledNamesAreDemangled) {
    EXPECT_EQ(without_clone_suffix("sort.constprop.0.isra.0"), "sort");
    EXPECT_EQ(without_clone_suffix("_Z4sortPi.cold"), "_Z4sortPi");
    EXPECT_EQ(without_clone_suffix("memcpy@@GLIBC_2.14"), "memcpy");
    EXPECT_EQ(without_clone_suffix("main.partition"), "main.partition");
    EXPECT_EQ(demangled("_Z4sortPi"), "sort(int*)");
    EXPECT_EQ(demangled("f"), "f");
}

TEST(Symbols, SizesAgreeWithBinutils) {
    const std::string program = workload_path("moving");
    const auto binary = Binary::open(program);
    const Sandbox sandbox;
    EXPECT_EQ(binary->size(), std::stoul(sandbox.shell("size " + program + " | awk 'NR == 2 { print $1 + $2 }'").out));
    EXPECT_EQ(
        binary->code_of("helper").size,
        std::stoul(sandbox.shell("nm -S " + program + " | awk '$4 == \"helper\" { print $2 }'").out, nullptr, 16));
}

TEST(Symbols, WhatIsNotElfDoesNotOpen) {
    const Sandbox sandbox;
    EXPECT_EQ(Binary::open(sandbox.write("script", "#!/bin/sh\n")), nullptr);
    EXPECT_EQ(Binary::open(sandbox.path("absent")), nullptr);
}

TEST(Symbols, ADebugFileIsFoundByItsLinkUnlessItIsFromAnotherBuild) {
    for (const char* workload : {"split_work", "split_work_fixed"}) { // with a build ID, and with a checksum only
        const Sandbox sandbox;
        const auto size_after = [&](const std::string& script) {
            EXPECT_EQ(sandbox.shell(script).status, 0);
            return Binary::open(sandbox.path("app"))->code_of("sixty").size;
        };
        const std::uint64_t size = size_after("cp " + workload_path(workload) + " app");
        EXPECT_GT(size, 0);
        EXPECT_EQ(size_after("objcopy --only-keep-debug app app.debug && strip app"), 0);
        EXPECT_EQ(size_after("objcopy --add-gnu-debuglink=app.debug app"), size);
        EXPECT_EQ(size_after("mkdir .debug && mv app.debug .debug"), size);
        EXPECT_EQ(size_after("objcopy -R .note.gnu.build-id -R .comment .debug/app.debug"), 0);
    }
}

} // namespace
} // namespace pmubench::test
