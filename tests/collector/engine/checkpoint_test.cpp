#include "analysis/base/file.h"
#include "analysis/io/read.h"
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

class UnfinishedRun : public testing::Test {
  protected:
    // While the file "stop" exists, building the second benchmark sends pmubench the signal that it names.
    UnfinishedRun() {
        box.write("s.toml", R"toml(
            [defaults]
            runs = 3
            gate = "max-rss"
            threshold = "900%"
            [[variant]]
            name = "old"
            [[variant]]
            name = "new"
            [[benchmark]]
            name = "first"
            command = "true"
            [[benchmark]]
            name = "second"
            build = "[ ! -e stop ] || { kill -$(cat stop) $(cat pid); sleep 100; }"
            command = "true"
            [[benchmark]]
            name = "third"
            command = "true")toml");
    }

    int ab(const std::string& options) const {
        return box.shell("echo $$ > pid; exec pmubench ab --suite s.toml " + options).status;
    }

    std::string not_measured(const std::string& file) const {
        std::string names;
        for (const Note& note : read_result(box.path(file)).notes) {
            names += note.code == NoteCode("not-measured") ? note.benchmark + ' ' : "";
        }
        return names;
    }

    Sandbox box;
};

TEST_F(UnfinishedRun, NamesWhatAnInterruptLeftOutUntilItIsResumed) {
    box.write("stop", "INT");
    EXPECT_EQ(ab("-o r.json"), 130);
    EXPECT_EQ(not_measured("r.json"), "second third ");
    const Finished compared = box.pmubench({"compare", "r.json"});
    EXPECT_EQ(compared.status, 4);
    EXPECT_TRUE(contains(compared.out, "second, third"));

    box.shell("rm stop");
    EXPECT_EQ(ab("-o r.json --resume"), 0);
    EXPECT_EQ(not_measured("r.json"), "");
    EXPECT_EQ(box.pmubench({"compare", "r.json"}).status, 0);
}

TEST_F(UnfinishedRun, DoesNotPassOnTheFileOfAnEarlierRun) {
    EXPECT_EQ(ab("-o r.json"), 0);
    box.shell("touch -d yesterday r.json; echo KILL > stop");
    EXPECT_EQ(ab("-o r.json"), 137);
    const Finished compared = box.pmubench({"compare", "r.json", "--format", "json"});
    EXPECT_EQ(compared.status, 4);
    EXPECT_EQ(compared.json().count_notes("not-measured"), 1U);
}

TEST_F(UnfinishedRun, ShardsAreWholeWhenAllAreMerged) {
    for (const std::string part : {"1", "2", "3"}) {
        EXPECT_EQ(ab(std::string("--shard ").append(part).append("/3 -o ").append(part)), 0);
    }
    box.shell("pmubench report 1 3 -o some; pmubench report some 2 -o all");
    EXPECT_EQ(box.pmubench({"compare", "some"}).status, 4);
    EXPECT_EQ(box.pmubench({"compare", "all"}).status, 0);
    EXPECT_EQ(not_measured("all"), "");
}

TEST_F(UnfinishedRun, ResumesAJournalOfVersion1) {
    box.write("s.toml", read_file(source_path("tests/fixtures/journal/version-1.toml")));
    box.write("r.json.journal", read_file(source_path("tests/fixtures/journal/version-1.journal")));
    box.write("again", "");
    const Finished resumed = box.shell("pmubench run --suite s.toml -o r.json --commit c -r 2 --warmup 0 --machine m "
                                       "-e page-faults --prepare true --resume");
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_EQ(box.read("log"), "bb");
    EXPECT_EQ((*read_result(box.path("r.json")).series.at(0).find("wall-time"))[0].value(), 0.001210665);
}

} // namespace
} // namespace pmubench::test
