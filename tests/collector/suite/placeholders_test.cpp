#include "collector/suite/placeholders.h"

#include "tests/support/support.h"

#include <random>

namespace pmubench::test {

TEST(Placeholders, AreFilledOnceAndLeaveOtherBracesAlone) {
    const Labels values{{"a", "{b}"}, {"b", "2"}};
    EXPECT_EQ(fill_placeholders("{a}{b} ${a} {{a}} {} {print $1} {a", values), "{b}2 ${a} {a} {} {print $1} {a");
    EXPECT_TRUE(contains(error_of([] { fill_placeholders("{szie}", {{"size", "1"}}); }), "did you mean 'size'"));
}

TEST(Placeholders, StayOneWordInAShellWhateverTheyHold) {
    const Sandbox box;
    const std::vector<std::string> pieces{"'", "\"", " ",  "$(echo x)", "`echo y`", "\\",
                                          "*", ";",  "\n", "$HOME",     "é",        "#"};
    std::mt19937 random(5);
    for (int round = 0; round < 20; ++round) {
        std::string value;
        for (int i = 0; i < round % 7; ++i) {
            value += pieces[random() % pieces.size()];
        }
        const std::string script = "# it's a comment\n"
                                   R"sh(printf '[%s]' {v} "{v}" '{v}' \'{v} "$(printf '%s.' {v})")sh";
        const std::string once = '[' + value + ']';
        EXPECT_EQ(box.shell(fill_shell_placeholders(script, {{"v", value}})).out,
                  (((once + once).append(once) += "['" + value + ']') += '[' + value + ".]"));
    }
}

TEST(Placeholders, CannotMultiplyATextWithoutLimit) {
    const Labels values{{"v", std::string(std::size_t{6} << 20, 'x')}};
    EXPECT_EQ(fill_placeholders("{v}{v}", values).size(), std::size_t{12} << 20);
    EXPECT_TRUE(contains(error_of([&] { fill_placeholders("{v}{v}{v}", values); }), "limit of 16 MiB"));
    EXPECT_TRUE(contains(error_of([&] { fill_shell_placeholders("{v}{v}{v}", values); }), "limit of 16 MiB"));
}

} // namespace pmubench::test
