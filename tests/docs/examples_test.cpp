#include "analysis/base/file.h"
#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "tests/support/support.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace pmubench::test {
namespace {

std::vector<std::string> manual_pages() {
    std::set<std::string> pages{"README.md", "DEVELOPERS.md"};
    for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
        if (entry.path().extension() == ".md") {
            pages.insert("docs/" + entry.path().filename().string());
        }
    }
    return {pages.begin(), pages.end()};
}

// The blocks marked `sh`, one after the other.
std::string examples_of(const std::string& page) {
    const std::string text = read_file(source_path(page));
    std::string script;
    bool inside = false;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with("```")) {
            inside = line == "```sh";
        } else if (inside) {
            script.append(line).append("\n");
        }
    }
    return script;
}

std::vector<std::string> pages_with_examples() {
    std::vector<std::string> pages = manual_pages();
    std::erase_if(pages, [](const std::string& page) { return examples_of(page).empty(); });
    return pages;
}

class DocsExamples : public testing::TestWithParam<std::string> {};

TEST_P(DocsExamples, Run) {
    const Finished finished = Sandbox().run({"sh", "-exc", examples_of(GetParam())});
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

INSTANTIATE_TEST_SUITE_P(Pages, DocsExamples, testing::ValuesIn(pages_with_examples()), [](const auto& page) {
    std::string name = std::filesystem::path(page.param).stem();
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
});

TEST(Docs, EveryLinkLeadsToAFile) {
    const Pattern link(R"(\]\(([^):#]+)[)#])");
    for (const std::string& page : manual_pages()) {
        const std::string text = read_file(source_path(page));
        for (auto found = link.match(text); !found.empty();
             found = link.match(text, static_cast<std::size_t>(found[1].data() - text.data()))) {
            const std::filesystem::path folder = std::filesystem::path(source_path(page)).parent_path();
            EXPECT_TRUE(std::filesystem::exists(folder / found[1])) << page << " links to " << found[1];
        }
    }
}

} // namespace
} // namespace pmubench::test
