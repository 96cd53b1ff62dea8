#include "analysis/model/functions.h"

#include "analysis/io/result_file.h"
#include "analysis/stats/merge.h"
#include "tests/analysis/io/reading.h"

#include <sstream>

namespace pmubench::test {
namespace {

Words flat_titles(const Result& result) {
    Words titles;
    for (const Series& series : FlatSeries(result)) {
        titles.push_back(series.key.title());
    }
    return titles;
}

std::string result_text_of(const Result& result) {
    std::ostringstream out;
    write_result(out, result);
    return out.str();
}

Result profiled_app(double time, const char* function) {
    Series app = series_of("app", {{"cpu-time", {time}}});
    app.profile = {{{{"bin", function, "a.c:12"}, series_of("", {{"cpu-time", {time / 2}}}), "00ff", 3},
                    {Site::other(), series_of("", {{"cpu-time", {time / 4}}})}},
                   "bin",
                   {{"cpu-time", 0.125}}};
    return {.series = {app}};
}

} // namespace

TEST(TypedProfile, IsStoredAsTheLabelsAndDetailsOfVersion1AndReadsBack) {
    const Result result = profiled_app(1, "f");
    const std::string text = result_text_of(result);
    EXPECT_TRUE(contains(text, R"("line": "a.c:12")"));
    for (const char* detail :
         {R"("hash": "00ff")", R"("executable": "yes")", R"("line-offset": "3")", R"("cutoff:cpu-time": "0.125")"}) {
        EXPECT_TRUE(contains(text, detail));
    }
    EXPECT_EQ(parse_result(text, "f"), result);
}

TEST(TypedProfile, FunctionsAloneGainNoSeriesOfTheirProgram) {
    const Result result = read_sample("Function,CPU Time\nf,1\ng,2\n");
    ASSERT_EQ(result.series.size(), 1U);
    EXPECT_TRUE(result.series[0].is_only_profile());
    EXPECT_EQ(flat_titles(parse_result(result_text_of(result), "f")), (Words{"vtune function=f", "vtune function=g"}));
}

TEST(TypedProfile, AFileKeepsItsOrderWhereverItListsFunctions) {
    const Result result = read_sample("benchmark,function,metric,value\na,f,x,1\nb,,x,2\na,,x,3\nb,g,x,4\na,h,x,5\n");
    ASSERT_EQ(result.series.size(), 2U);
    EXPECT_EQ(result.series[0].columns.at(0).values(), Runs{3});
    EXPECT_EQ(result.series[0].profile.functions.size(), 2U);
    EXPECT_EQ(flat_titles(result), (Words{"a function=f", "b", "a", "b function=g", "a function=h"}));
}

TEST(TypedProfile, MergingPoolsTheRunsOfEachSite) {
    const Result merged = merge({profiled_app(1, "f"), profiled_app(2, "g"), profiled_app(4, "f")});
    const Profile& profile = merged.series.at(0).profile;
    ASSERT_EQ(profile.functions.size(), 3U);
    EXPECT_EQ(profile.functions[0].runs.columns.at(0).values(), (Runs{0.5, 2}));
    EXPECT_EQ(profile.functions[1].runs.columns.at(0).values(), (Runs{0.25, 0.5, 1}));
    EXPECT_EQ(profile.functions[2].site.function, "g");
    EXPECT_EQ(profile.executable, "bin");
}

TEST(StatedRatio, OfLinarosCsvSurvivesTheResultFile) {
    const Result result =
        read_sample("benchmark,symbol,rel_sample,sample_x,sample_y\nzip,zip_base.default,125,-1,-1\n");
    const std::string text = result_text_of(result);
    EXPECT_TRUE(contains(text, R"("ratio:sample": "1.25")"));
    EXPECT_EQ(parse_result(text, "f").series.at(1).find("sample")->stated_ratio.value(), 1.25);
}

} // namespace pmubench::test
