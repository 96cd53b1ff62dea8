#include "tests/collector/site/browser.h"
#include "tests/collector/site/paired_lab.h"

namespace pmubench::test {
namespace {

// Drawn lines lie where their values are, so the axis tells what the chart shows.
const std::string highest_label =
    "[...document.querySelectorAll('.chart:first-child .dygraph-axis-label-y')].at(-1).textContent";

void search_and_sort_the_grid(Browser& browser) {
    const std::string names = "#tiles a > p:first-child b";
    browser.follow("nav a:last-child");
    EXPECT_EQ(browser.texts(names), "parse|link|sort|hash");
    browser.evaluate("(sort.value = 'name', sort.dispatchEvent(new Event('change')))");
    EXPECT_EQ(browser.texts(names), "hash|link|parse|sort");
    browser.click("#reverse");
    browser.press("/");
    browser.press("A");
    EXPECT_EQ(browser.texts(names), "parse|hash");
    browser.reload();
    EXPECT_EQ(browser.evaluate("location.hash"), "#sort=name&order=reversed&q=A");
    EXPECT_EQ(browser.texts(names), "parse|hash");
    browser.click("#filters [value=regressed]");
    EXPECT_EQ(browser.texts(names), "parse");
    browser.follow("#tiles a");
}

void read_the_chart(Browser& browser) {
    EXPECT_EQ(browser.texts(".chart figcaption"), "amd|arm");
    EXPECT_EQ(browser.texts(".marks .change"), "+10.0%|+10.0%|-23.1%|+30.0%");
    EXPECT_EQ(browser.texts(".marks .above"), "▲");
    EXPECT_EQ(browser.evaluate(highest_label), "110 ms");
    browser.move(browser.spot(".marks .above"));
    EXPECT_TRUE(contains(browser.texts(".readout"), "2.994 s ±1.0%"));
    EXPECT_TRUE(contains(browser.texts(".readout"), "2026-01-21 00:00 UTC c20"));
    browser.move(browser.spot(".marks .annotation"));
    EXPECT_TRUE(contains(browser.texts(".readout"), markup_bait));
    EXPECT_TRUE(contains(browser.texts("#events"), "Check each key " + markup_bait));
    browser.click("#scale-all");
    EXPECT_EQ(browser.evaluate(highest_label), "3 s");
    browser.click("#scale-fit");
    browser.click("#show-paired");
    EXPECT_EQ(browser.evaluate(highest_label), "+10%");
    browser.click("#show-values");
}

void zoom_and_compare(Browser& browser) {
    browser.click(".marks .annotation");
    browser.click(".marks .culprit");
    EXPECT_EQ(browser.texts("#commit-a, #commit-b"), "c40|c50");
    EXPECT_EQ(browser.evaluate("document.querySelector('#commit-b a').href"), "https://example.org/c50");
    EXPECT_EQ(browser.texts("#differences tr:first-child td"),
              "wall-time|99.80 ms ±1.0%|109.8 ms ±1.0%|+10.0%|worse, beyond the noise");
    Browser::Spot from = browser.spot(".marks .annotation");
    from.x -= 3;
    browser.drag(from, browser.spot(".surface", 0.999));
    browser.click("#metric-1");
    browser.click("#layout-together");
    browser.reload();
    EXPECT_EQ(browser.evaluate("address.get('from')"), "2026-02-10T00:00:00Z");
    EXPECT_EQ(browser.texts("#metrics [aria-pressed=true] span, .chart figcaption, .marks .above"), "cpu-time|amdarm");
    EXPECT_EQ(browser.texts("#commit-a, #commit-b"), "c40|c50");
    browser.click("#machine-0");
    EXPECT_EQ(browser.texts(".chart figcaption"), "arm");
}

void use_the_keys(Browser& browser) {
    browser.evaluate("document.querySelector('.surface').focus()");
    for (const char* key : {"Home", "ArrowRight", "Enter", "ArrowRight", "ArrowRight", "Enter"}) {
        browser.press(key);
    }
    EXPECT_TRUE(contains(browser.texts(".readout"), "c43"));
    EXPECT_EQ(browser.texts("#commit-a, #commit-b"), "c41|c43");
    EXPECT_TRUE(contains(browser.texts("#differences"), "within the noise"));
    browser.press("0");
    EXPECT_EQ(browser.evaluate("address.get('from')"), "null");
    browser.press("+");
    EXPECT_EQ(browser.evaluate("[address.get('from'), address.get('to')]"),
              "2026-01-23T00:00:00Z,2026-02-21T00:00:00Z");
    browser.press("Escape");
}

void use_a_phone_in_the_dark(Browser& browser, const std::string& root) {
    const std::string page = browser.evaluate("location.href.split('#')[0]");
    browser.emulate(360, 740, true, true);
    for (const std::string& address :
         {root + "index.html", root + "benchmarks.html", page + "#from=no&a=1@2&metric=none&scale=x"}) {
        browser.open(address);
        EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth"), "360") << address;
        EXPECT_EQ(browser.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(16, 19, 24)");
    }
    Browser::Spot from = browser.spot(".marks .annotation");
    from.x -= 2;
    browser.touch(from, browser.spot(".surface", 0.999));
    EXPECT_EQ(browser.evaluate("address.get('from')"), "2026-02-10T00:00:00Z");
    const Browser::Spot culprit = browser.spot(".marks .culprit");
    browser.touch(culprit, culprit);
    EXPECT_TRUE(contains(browser.texts(".readout"), "c50"));
}

// One test, as the browser is slow to start.
TEST(HistorySiteInChromium, AnswersTheMouseTheKeysAndAFinger) {
    if (!is_installed("chromium")) {
        GTEST_SKIP() << "chromium is not installed";
    }
    const Sandbox sandbox;
    write_paired_lab(sandbox.path("lab.db"));
    ASSERT_EQ(
        sandbox.pmubench({"history", "site", "--db", "lab.db", "site", "--commit-url", "https://example.org/{commit}"})
            .status,
        0);
    const std::string root = "file://" + sandbox.path("site/");
    Browser browser;
    browser.emulate(1280, 900, false, false);
    browser.open(root + "index.html");
    EXPECT_EQ(browser.texts("#regressed h3"), "Check each key " + markup_bait);
    EXPECT_TRUE(contains(browser.texts(".lead"), "days ago, overdue"));
    EXPECT_TRUE(browser.texts(".verdict").starts_with("This page is out of date"));
    browser.follow("#regressed .title a");
    EXPECT_EQ(browser.texts("#commit-a, #commit-b"), "c49|c59");

    search_and_sort_the_grid(browser);
    read_the_chart(browser);
    zoom_and_compare(browser);
    use_the_keys(browser);
    use_a_phone_in_the_dark(browser, root);

    EXPECT_EQ(browser.problems, std::vector<std::string>());
    for (const std::string& request : browser.requests) {
        EXPECT_TRUE(request.starts_with(root) || request.starts_with("data:")) << request;
    }
}

} // namespace
} // namespace pmubench::test
