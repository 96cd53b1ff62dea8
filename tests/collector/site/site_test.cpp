// What a site says and which files it touches. Its scripts are tested in site_browser_test.cpp.
#include "analysis/base/file.h"
#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "collector/site/addresses.h"
#include "collector/site/sketch.h"
#include "tests/analysis/history/lab.h"
#include "tests/collector/site/paired_lab.h"

#include <filesystem>
#include <fmt/core.h>
#include <rapidcheck.h>
#include <set>

namespace pmubench::test {
namespace {

std::size_t times_found(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

std::string text_between(const std::string& text, const std::string& before, const std::string& after) {
    const std::size_t start = text.find(before);
    return start == text.npos ? ""
                              : text.substr(start + before.size(), text.find(after, start) - start - before.size());
}

class HistorySite : public testing::Test, protected Sandbox {
  protected:
    Finished site(const std::string& database, std::vector<std::string> more = {}) const {
        more.insert(more.begin(), {"history", "site", "--db", database, "site"});
        return pmubench(more);
    }
    std::string section(const std::string& id) const {
        return text_between(read("site/index.html"), "<section id=\"" + id + "\">", "</section>");
    }
    Json data_of(const SeriesKey& key) const {
        return Json::parse(text_between(read("site/" + PageNames().add(key)), "id=\"data\">", "</script>"));
    }
    std::map<std::string, std::string> files() const {
        std::map<std::string, std::string> all;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(path("site"))) {
            all[entry.path().lexically_relative(path("site"))] = entry.is_regular_file() ? read_file(entry.path()) : "";
        }
        return all;
    }
};

Result site_night(const std::vector<std::string>& names, double seconds) {
    std::vector<Series> series;
    for (const std::string& name : names) {
        series.push_back(series_of(name, {{metrics::wall_time, {seconds}}, {metrics::cpu_time, {seconds / 2}}}));
    }
    return result_of(std::move(series));
}

TEST_F(HistorySite, NamesTheCulpritOnceForAllMetricsAndMachines) {
    write_paired_lab(path("lab.db"));
    const Finished done = site("lab.db", {"--commit-url", "https://example.org/c/{commit}?a=1&b=\"2\""});
    EXPECT_EQ(done.out, "Wrote site/index.html, with 4 benchmarks\n1 open regression, 1 failure\n") << done.err;
    const std::string open = section("regressed");
    EXPECT_EQ(times_found(open, "class=\"finding"), 1);
    EXPECT_EQ(times_found(open, "<svg"), 1);
    for (const char* part :
         {"<h3>Check each key &lt;/script&gt;", "by The &lt;b&gt;parser", "first seen 2026-02-20",
          "href=\"https://example.org/c/guilty?a=1&amp;b=&quot;2&quot;\"", "wall-time on amd", "also cpu-time +10.",
          "; on arm: wall-time +10.", "<code>main</code> › <code>load&lt;T&gt;</code> › <code>lookup</code>",
          "+10.00 ms of cpu-time", "pmubench history pin --db lab.db --include '^parse$'"}) {
        EXPECT_TRUE(contains(open, part));
    }
    EXPECT_TRUE(contains(section("failed"), "run 1 exited with status 7"));
    EXPECT_TRUE(contains(section("failed"), "no such symbol"));
    EXPECT_TRUE(contains(section("failed"), ">c57</a>, up to "));
    EXPECT_TRUE(contains(section("improved"), ">sort</a> <span class=\"badge good\">-20.0%"));
    EXPECT_TRUE(contains(section("machines"), "4, 1 failed"));
    for (const auto& [name, content] : files()) {
        EXPECT_EQ(times_found(content, "<img src=x"), 0) << name;
    }
    EXPECT_TRUE(site("lab.db", {"--threshold", "30%"}).out.ends_with("benchmarks\n1 failure\n"));
}

TEST_F(HistorySite, TellsAChangeOfTheMachineFromOneOfTheCode) {
    write_paired_lab(path("lab.db"));
    ASSERT_EQ(site("lab.db").status, 0);
    const Json data = data_of({"parse"});
    const Json& trace = data["machines"].at(1)["traces"].at(0);
    std::string changes;
    for (const Json& change : trace["changes"].elements()) {
        changes += fmt::format("{} {} {:.2f}; ", change["night"].number(), change["verdict"].text(),
                               change["after"].number() / change["before"].number());
    }
    EXPECT_EQ(changes, "25 changed 1.30; 40 changed 0.77; 50 regressed 1.10; ");
    EXPECT_DOUBLE_EQ(trace["values"].at(1).number(), 0.2);
    EXPECT_DOUBLE_EQ(trace["spreads"].at(1).number(), 0.002);
    EXPECT_TRUE(trace["paired"].at(0).is_null());
    EXPECT_DOUBLE_EQ(trace["paired"].at(55).at(2).number(), 1.11);
    const std::string hash = read("site/" + PageNames().add({"hash"}));
    EXPECT_TRUE(contains(hash, "accepted: worth its cost"));
    EXPECT_TRUE(contains(hash, "Use a safer hash"));
}

TEST_F(HistorySite, FollowsCheckFromSuspicionToAcceptance) {
    Lab lab;
    const auto headline = [&](const std::vector<std::string>& options = {}) {
        const std::string out = site(lab.path(), options).out;
        return std::string(trim(out.substr(out.find('\n'))));
    };
    lab.add(site_night({"a.b"}, 1), 15);
    EXPECT_TRUE(headline().starts_with("Nothing to do"));
    lab.add(site_night({"a.b"}, 1.1));
    EXPECT_EQ(headline(), "1 unsettled benchmark");
    lab.add(site_night({"a.b"}, 1.1), 80);
    EXPECT_EQ(headline(), "1 open regression");
    EXPECT_TRUE(contains(section("regressed"), R"(pmubench bisect c14 c15 --suite SUITE --include '^a\.b$')"));
    EXPECT_TRUE(contains(section("regressed"), "also cpu-time +10.0%"));
    EXPECT_TRUE(headline({"--threshold", "20%"}).starts_with("Nothing to do"));
    lab.pin_newest();
    EXPECT_TRUE(headline().starts_with("Nothing to do"));
    lab.add(site_night({"other"}, 1));
    EXPECT_EQ(headline(), "1 unsettled benchmark");
    EXPECT_TRUE(contains(section("unsettled"), "no longer measured"));
}

TEST_F(HistorySite, PlacesARegressionAndAFreshStartInAYoungHistory) {
    Lab lab;
    for (const double seconds : {1.0, 1.0, 3.0}) {
        Result night =
            result_of({series_of("sort", {{metrics::wall_time, {seconds, 1.001 * seconds}}, {"speed", {7}}})});
        night.metrics["speed"].unit = seconds < 2 ? "MB/s" : "ops/s";
        lab.add(night);
    }
    ASSERT_EQ(site(lab.path()).status, 0);
    EXPECT_TRUE(contains(section("regressed"), "pmubench bisect c1 c2"));
    const Json metrics = data_of({"sort"})["metrics"];
    EXPECT_EQ(metrics.at(1)["unit"].text(), "ops/s");
    EXPECT_EQ(metrics.at(2)["name"].text(), "speed (earlier form 1)");
}

TEST_F(HistorySite, ShowsAMachineThatHasFallenSilent) {
    Lab lab;
    Result other = Lab::result(1);
    other.context.machine = "gone";
    lab.add(other);
    lab.add(Lab::result(1), 3);
    EXPECT_TRUE(contains(site(lab.path()).out, "1 silent machine"));
    EXPECT_TRUE(contains(section("machines"), R"(gone <span class="badge warning">silent)"));
    EXPECT_TRUE(contains(site(lab.path(), {"--machine", "lab"}).out, "Nothing to do"));
    lab.add(Lab::result(1), 30);
    EXPECT_TRUE(contains(site(lab.path()).out, "Nothing to do"));
    EXPECT_TRUE(contains(section("machines"), "retired"));
}

TEST_F(HistorySite, ReadsAHistoryOfVersion1AndLeavesItAsItIs) {
    const std::string original = read_file(source_path("tests/fixtures/history/version-1.db"));
    const Finished done = site(write("old.db", original));
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_EQ(read("old.db"), original);
    std::set<std::string> titles;
    const Json trend = pmubench({"history", "trend", "--db", "old.db", "--format", "json"}).json();
    for (const Json& row : trend["rows"].elements()) {
        titles.insert(row["benchmark"].text());
        EXPECT_TRUE(contains(read("site/benchmarks.html"), "data-name=\"" + row["benchmark"].text()));
    }
    EXPECT_FALSE(titles.empty());
}

TEST_F(HistorySite, RemovesItsOwnStalePagesAndNothingElse) {
    Lab lab;
    lab.add(site_night({"kept", "dropped"}, 1));
    ASSERT_EQ(site(lab.path()).status, 0);
    const std::string dropped = "site/" + PageNames().add({"dropped"});
    write("site/benchmarks/my-copy.html", read(dropped));
    write("site/assets/logo.svg", "mine");
    write("site/CNAME", "mine");
    auto expected = files();
    ASSERT_EQ(site(lab.path(), {"--include", "kept"}).status, 0);
    EXPECT_EQ(expected.erase(dropped.substr(5)), 1);
    EXPECT_TRUE(std::ranges::equal(files(), expected, [](const auto& a, const auto& b) { return a.first == b.first; }));
    EXPECT_TRUE(contains(read("site/assets/dygraph.js"), "Permission is hereby granted"));
}

TEST_F(HistorySite, ChangesNoFileUnlessItCanWriteThemAll) {
    Lab lab;
    lab.add(Lab::result(1));
    ASSERT_EQ(site(lab.path()).status, 0);
    write("site/index.html", "my own front page");
    const auto before = files();
    lab.add(Lab::result(2));
    const Finished refused = site(lab.path());
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.err, "site/index.html was not written by pmubench"));
    EXPECT_TRUE(files() == before);
}

TEST_F(HistorySite, KeepsItsFrontPageSmallOnTheWorstOfMornings) {
    std::vector<std::string> names;
    for (int number = 0; number < 600; ++number) {
        names.push_back(std::to_string(number) + std::string(140, '"'));
    }
    Lab lab;
    for (const double size : {100.0, 200.0}) {
        std::vector<Series> series;
        for (const std::string& name : names) {
            series.push_back(series_of(name, {{metrics::size, {size}}}));
        }
        lab.add(result_of(std::move(series)));
    }
    EXPECT_TRUE(contains(site(lab.path(), {"--gate", "size"}).out, "600 open regressions"));
    EXPECT_LT(read("site/index.html").size(), 700'000);
    EXPECT_TRUE(contains(section("regressed"), "more are among all benchmarks"));
}

TEST(SiteAddresses, EveryBenchmarkGetsASafeNameOfItsOwn) {
    const Pattern safe(R"(^benchmarks/[a-z0-9][a-z0-9-]{0,80}\.html$)");
    EXPECT_TRUE(rc::check([&](const std::set<std::string>& benchmarks, const std::string& label) {
        std::set<SeriesKey> keys{{"../index"},           {"Sort"},     {"sort"},
                                 {"sort", {{"n", "1"}}}, {"sort n=1"}, {std::string(999, 'x')}};
        for (const std::string& benchmark : benchmarks) {
            keys.insert({{benchmark}, {benchmark, {{label, benchmark}}}});
        }
        std::set<std::string> pages;
        for (const SeriesKey& key : keys) {
            const std::string page = PageNames().add(key); // whatever other benchmarks there are
            RC_ASSERT(safe.found_in(page) && pages.insert(page).second);
        }
    }));
}

TEST(SiteAddresses, ACommitLinkIsAlwaysAWebAddressOnTheGivenHost) {
    for (const char* refused : {"javascript:alert(1)//{commit}", " javascript://https://a/{commit}",
                                "data:text/html,{commit}", "{commit}", "//host/{commit}", "https://{commit}/x",
                                "https://host{commit}", "https://host/commit", "https://host/{commit}\njavascript:x"}) {
        EXPECT_TRUE(contains(error_of([&] { CommitLinks{refused}; }), "--commit-url")) << refused;
    }
    EXPECT_EQ(CommitLinks("HTTP://host:8/?id={commit}#{commit}").address("a/\"<"),
              "HTTP://host:8/?id=a%2F%22%3C#a%2F%22%3C");
    EXPECT_EQ(CommitLinks("").address("abc"), "");
}

TEST(SiteSketch, LeavesOutAWildNightButNotANewLevel) {
    using Range = std::pair<double, double>;
    EXPECT_EQ(usual_range(std::vector<double>{100, 101, 3000, 99, 100, 0, 100, 104}), Range(99, 104));
    EXPECT_EQ(usual_range(std::vector<double>{100, 101, 99, 100, 300, 301}), Range(99, 301));
    EXPECT_EQ(usual_range(std::vector<double>{1, 1, 9, 1, 1, 9, 1, 1, 900, 1}), Range(1, 9));
    EXPECT_EQ(usual_range(std::vector<double>{5}), Range(5, 5));
}

} // namespace
} // namespace pmubench::test
