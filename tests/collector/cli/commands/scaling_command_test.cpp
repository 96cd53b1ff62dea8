#include "tests/support/support.h"

namespace pmubench::test {
namespace {

Result result_at_one_size(double seconds) {
    return result_of({series_of("app", {{"wall-time", {seconds}}})});
}

TEST(ScalingCommand, TakesSizesFromFileNamesInNumericOrder) {
    const Sandbox sandbox;
    sandbox.save("1000.json", result_at_one_size(1e6));
    sandbox.save("0.5.json", result_at_one_size(0.25));
    sandbox.save("a.json", result_at_one_size(400));
    const Json report =
        sandbox.pmubench({"scaling", "1000.json", "./0.5.json", "20=a.json", "--format", "json"}).json();
    const Json& row = report.row("wall-time");
    EXPECT_EQ(row["points"].at(0)["x"].number(), 0.5);
    EXPECT_EQ(row["points"].at(1)["value"].number(), 400);
    EXPECT_EQ(row["points"].at(2)["x"].number(), 1000);
    EXPECT_NEAR(row["exponent"].number(), 2, 1e-9);
}

TEST(ScalingCommand, ANameThatIsNoNumberShowsHowToGiveTheSize) {
    const Sandbox sandbox;
    sandbox.save("10.json", result_at_one_size(1));
    sandbox.save("a.json", result_at_one_size(2));
    const Finished finished = sandbox.pmubench({"scaling", "10.json", "a.json"});
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(contains(finished.err, "1696=a.json"));
    EXPECT_TRUE(contains(sandbox.pmubench({"scaling", "a.json"}).err, "1696=a.csv"));
}

TEST(ScalingCommand, JoinsFilesThatHoldTheParameter) {
    const Sandbox sandbox;
    sandbox.save("a.json", result_of({series_of("app", {{"wall-time", {1}}}, {{"n", "10"}})}));
    sandbox.save("b.json", result_of({series_of("app", {{"wall-time", {8}}}, {{"n", "20"}})}));
    const Finished finished = sandbox.pmubench({"scaling", "a.json", "b.json", "--by", "n", "--format", "json"});
    EXPECT_NEAR(finished.json().row("wall-time")["exponent"].number(), 3, 1e-9);
}

TEST(ScalingCommand, FollowsVTuneFunctionsAcrossReports) {
    const Sandbox sandbox;
    const std::string header = "Function,CPU Time,Module,Function (Full),Source File,Start Address\n";
    sandbox.write("100.csv", header + "solve,1.0,app,solve,a.c,0x10\nload,2.0,app,load,a.c,0x20\n");
    sandbox.write("20.csv", header + "solve,0.04,app,solve,a.c,0x10\n");
    sandbox.write("1000.csv", header + "solve,100.0,app,solve,a.c,0x10\nload,20.0,app,load,a.c,0x20\n");
    const Json report =
        sandbox.pmubench({"scaling", "100.csv", "1000.csv", "20.csv", "--select", "CPU Time", "--format", "json"})
            .json();
    EXPECT_NEAR(report.row("CPU Time", "vtune", {{"function", "solve"}})["exponent"].number(), 2, 1e-9);
    const Json& load = report.row("CPU Time", "vtune", {{"function", "load"}});
    EXPECT_TRUE(load["points"].at(0)["value"].is_null());
    EXPECT_NEAR(load["exponent"].number(), 1, 1e-9);
}

} // namespace
} // namespace pmubench::test
