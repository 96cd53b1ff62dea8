#include "analysis/base/toml.h"
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

TEST(Toml, KeepsKeysInTheOrderOfTheFileWithTheirLines) {
    const TomlValue file = TomlValue::parse("zebra = 1\n\napple = { y = 2.5, x = true }\n[[mango]]\n", "f.toml");
    std::string seen;
    for (const TomlValue& member : file.members()) {
        seen += member.key() + std::to_string(member.line());
    }
    EXPECT_EQ(seen, "zebra1apple3mango4");
    EXPECT_EQ(file.at("apple").members().at(0).spelling(), "2.5");
    EXPECT_TRUE(file.at("apple").at("x").boolean());
    EXPECT_EQ(file.at("zebra").number(), 1);
    EXPECT_EQ(file.at("mango").elements().size(), 1U);
    EXPECT_EQ(file.find("pear"), nullptr);
}

TEST(Toml, ErrorsNameFileLineAndKey) {
    const TomlValue file = TomlValue::parse("\nruns = 'ten'\nevnts = [1]\n", "f.toml");
    EXPECT_EQ(error_of([&] { file.at("runs").integer(); }), "f.toml:2: 'runs' needs a whole number");
    EXPECT_EQ(error_of([&] { file.at("evnts").texts(); }), "f.toml:3: 'evnts' needs text in quotes");
    EXPECT_EQ(error_of([&] {
                  file.allow_only({"runs", "events"});
              }),
              "f.toml:3: unknown key 'evnts'; did you mean 'events'?");
    EXPECT_TRUE(contains(error_of([] { TomlValue::parse("a = 1\nb = \n", "f.toml"); }), "f.toml:2: "));
}

TEST(Toml, ReadsAFileSavedOnWindows) {
    EXPECT_EQ(TomlValue::parse("\xef\xbb\xbfname = 'a'\r\nruns = 3\r\n", "f.toml").at("runs").integer(), 3);
}

TEST(Toml, RefusesDeepNestingButNotDotsInText) {
    std::string key = "a";
    for (int i = 0; i < 100'000; ++i) {
        key += ".a";
    }
    for (const std::string& content :
         {key + " = 1", '[' + key + ']', "a = " + std::string(100, '[') + std::string(100, ']')}) {
        EXPECT_EQ(error_of([&] { TomlValue::parse(content, "f"); }), "f:1: nested more than 32 levels deep");
    }
    const std::string dots(100, '.');
    EXPECT_EQ(TomlValue::parse("# it's " + dots + "\nb = ''\na = \"\"\"\\\"\n" + dots + "\"\"\"", "f").at("a").text(),
              "\"\n" + dots);
}

} // namespace
} // namespace pmubench::test
