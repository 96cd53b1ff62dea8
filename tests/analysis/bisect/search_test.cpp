#include "analysis/bisect/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace pmubench::test {
namespace {

using CommitNumbers = std::vector<std::size_t>;

// A history whose commits each add a known amount, and a measurer of it that errs as a noisy machine does.
struct KnownHistory {
    static constexpr double threshold = 0.02;

    explicit KnownHistory(std::size_t commits, std::uint64_t seed = 0) : random(seed) {
        graph.parents.emplace_back();
        while (last() < commits) {
            add({last()});
        }
    }

    std::size_t last() const { return graph.parents.size() - 1; }
    std::size_t add(CommitNumbers parents) {
        graph.parents.push_back(std::move(parents));
        return last();
    }
    std::size_t draw(std::size_t least, std::size_t most) { return least + random() % (most - least + 1); }
    double uniform() { return std::ldexp(static_cast<double>(random() >> 11U), -53); }
    double error() { return noise * 2 * (uniform() + uniform() + uniform() - 1.5); }

    double level_of(std::size_t commit) const {
        const std::vector<bool> history = graph.history_of(commit);
        double level = 0;
        for (const auto& [cause, amount] : effects) {
            level += history[cause] ? amount : 0;
        }
        return level;
    }

    SearchAnswer answer(const SearchQuestion& question) {
        using Kind = SearchAnswer::Kind;
        ++questions;
        built.insert({question.baseline, question.candidate});
        if (broken.contains(question.candidate) || broken.contains(question.baseline)) {
            return {broken.contains(question.candidate) ? Kind::candidate_unusable : Kind::baseline_unusable};
        }
        const double limit = question.threshold.value_or(threshold);
        double size = level_of(question.candidate) - level_of(question.baseline) + error();
        if (question.threshold) { // only a confirmation averages over link orders
            size += luck[question.candidate] - luck[question.baseline];
        }
        if (uniform() < blunders) {
            size = size > limit ? 0 : 2 * limit;
        }
        const Kind kind = uniform() < doubts ? Kind::unclear : size > limit ? Kind::worse : Kind::no_worse;
        return {kind, size, limit, 0, noise == 0};
    }

    SearchResult search() {
        return search_commits(graph, 0, last(), [this](const SearchQuestion& question) { return answer(question); });
    }

    CommitGraph graph;
    std::map<std::size_t, double> effects, luck;
    std::set<std::size_t> broken, built;
    double noise = 0;    // the standard deviation of an answer
    double blunders = 0; // the share of answers that are plain wrong
    double doubts = 0;   // the share that is inconclusive
    std::size_t questions = 0;
    std::mt19937_64 random;
};

CommitNumbers commits_found(const SearchResult& result, SearchFinding::Kind kind = SearchFinding::Kind::step) {
    CommitNumbers commits;
    for (const SearchFinding& finding : result.findings) {
        if (finding.kind == kind) {
            commits.push_back(finding.after);
        }
    }
    return commits;
}

// The mainline, with branches that start anywhere, merge other branches, and are merged in either order of parents.
KnownHistory tangled_history(std::uint64_t seed) {
    KnownHistory history(2, seed);
    CommitNumbers tips{history.last()};
    while (history.last() < 60 || tips.size() > 1) {
        const std::size_t choice = history.last() < 60 ? history.draw(0, 9) : 1;
        const std::size_t one = history.draw(0, tips.size() - 1), other = history.draw(0, tips.size() - 1);
        if (choice == 0) {
            tips.push_back(history.add({history.draw(0, history.last())}));
        } else if (choice <= 2 && one != other) {
            tips[one] = history.add({tips[one], tips[other]});
            if (choice == 1) {
                tips.erase(tips.begin() + static_cast<std::ptrdiff_t>(other));
            }
        } else if (choice > 2) {
            tips[one] = history.add({tips[one]});
        }
    }
    return history;
}

TEST(CommitSearch, NamesAnyOneOf64InEightBuilds) {
    for (std::size_t culprit = 1; culprit <= 64; ++culprit) {
        KnownHistory history(64);
        history.effects[culprit] = 0.08;
        const SearchResult result = history.search();
        ASSERT_EQ(result.findings.size(), 1U) << culprit;
        EXPECT_EQ(commits_found(result), CommitNumbers{culprit});
        EXPECT_EQ(result.findings[0].before, culprit - 1);
        EXPECT_EQ(result.findings[0].candidates, CommitNumbers{culprit});
        EXPECT_DOUBLE_EQ(result.findings[0].answer.size, 0.08);
        EXPECT_EQ(history.built.size(), 8U);
    }
}

TEST(CommitSearch, FindsNothingWhereNothingGotWorse) {
    KnownHistory history(64);
    history.effects = {{10, 0.01}, {20, -0.3}};
    EXPECT_TRUE(history.search().findings.empty());
    EXPECT_EQ(history.built.size(), 2U);
}

TEST(CommitSearch, FindsEverySlowdownOfAnySize) {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        KnownHistory history(100, seed);
        std::set<std::size_t> culprits;
        for (std::size_t count = history.draw(2, 5); count > 0; --count) {
            const std::size_t commit = history.draw(1, 100);
            culprits.insert(commit);
            history.effects[commit] = 0.03 * std::pow(30, history.uniform());
        }
        const SearchResult result = history.search();
        EXPECT_EQ(commits_found(result), CommitNumbers(culprits.begin(), culprits.end())) << seed;
        EXPECT_EQ(result.findings.size(), culprits.size()) << seed;
    }
}

TEST(CommitSearch, RecoversFromNoiseAndWrongAnswers) {
    constexpr std::size_t tries = 500;
    std::size_t exact = 0, accused = 0, creeps = 0;
    for (std::uint64_t seed = 0; seed < tries; ++seed) {
        KnownHistory history(64, seed);
        const std::size_t culprit = history.draw(1, 64);
        history.effects[culprit] = 0.08;
        history.noise = 0.006;
        history.blunders = 0.02; // so that a search which trusts its six steps goes wrong one time in nine
        history.doubts = 0.05;
        const SearchResult result = history.search();
        const CommitNumbers found = commits_found(result);
        exact += found == CommitNumbers{culprit} ? 1 : 0;
        accused += std::ranges::any_of(found, [&](std::size_t commit) { return commit != culprit; }) ? 1 : 0;
        creeps += commits_found(result, SearchFinding::Kind::creep).size();
    }
    EXPECT_GE(exact, tries * 97 / 100);
    EXPECT_LE(accused, tries / 100);
    EXPECT_LE(creeps, tries / 100);
}

TEST(CommitSearch, SeldomBuildsMoreForLuckyBuilds) {
    constexpr std::size_t tries = 500;
    std::size_t within_ten_builds = 0;
    for (std::uint64_t seed = 0; seed < tries; ++seed) {
        KnownHistory history(64, seed);
        const std::size_t culprit = history.draw(1, 64);
        history.effects[culprit] = 0.08;
        history.noise = 0.006;
        for (std::size_t commit = 0; commit <= 64; ++commit) {
            history.luck[commit] = 3 * history.error(); // enough to mislead one step in sixteen
        }
        EXPECT_EQ(commits_found(history.search()), CommitNumbers{culprit}) << seed;
        within_ten_builds += history.built.size() <= 10 ? 1 : 0;
    }
    EXPECT_GE(within_ten_builds, tries * 95 / 100);
}

TEST(CommitSearch, BlamesNobodyWhenNothingCanBeConfirmed) {
    KnownHistory history(64);
    history.effects[23] = 0.08;
    const SearchResult result = search_commits(history.graph, 0, 64, [&](const SearchQuestion& question) {
        SearchAnswer answer = history.answer(question);
        answer.kind = history.questions == 1 ? answer.kind : SearchAnswer::Kind::unclear;
        return answer;
    });
    ASSERT_EQ(result.findings.size(), 1U);
    EXPECT_EQ(commits_found(result, SearchFinding::Kind::unconfirmed), CommitNumbers{23});
}

TEST(CommitSearch, NamesTheBrokenCommitsThatItCouldBe) {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        KnownHistory history(64, seed);
        const std::size_t culprit = history.draw(1, 64);
        history.effects[culprit] = 0.1;
        for (int count = 0; count < 12; ++count) {
            history.broken.insert(history.draw(1, 63));
        }
        std::size_t first = culprit, last = culprit;
        while (history.broken.contains(first - 1)) {
            --first;
        }
        while (history.broken.contains(last)) {
            ++last;
        }
        CommitNumbers candidates(last - first + 1);
        std::iota(candidates.begin(), candidates.end(), first);
        const SearchResult result = history.search();
        ASSERT_EQ(commits_found(result), CommitNumbers{last}) << seed;
        EXPECT_EQ(result.findings[0].candidates, candidates) << seed;
    }
}

TEST(CommitSearch, DoesNotBuildEveryCommitOfALongBrokenRun) {
    KnownHistory history(1000);
    history.effects[500] = 0.1;
    for (std::size_t commit = 200; commit < 900; ++commit) {
        history.broken.insert(commit);
    }
    const SearchResult result = history.search();
    ASSERT_EQ(commits_found(result), CommitNumbers{900});
    EXPECT_EQ(result.findings[0].before, 199U);
    EXPECT_LE(history.built.size(), 35U);
}

TEST(CommitSearch, TellsACreepFromAStep) {
    std::size_t whole_creeps = 0, steps_in_creeps = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        KnownHistory history(64, seed);
        history.noise = 0.003;
        const double total = 0.05 + 0.15 * history.uniform();
        for (std::size_t commit = 1; commit <= 64; ++commit) {
            history.effects[commit] = total / 32 * history.uniform();
        }
        const SearchResult creep = history.search();
        EXPECT_EQ(commits_found(creep), CommitNumbers{}) << seed;
        const bool is_whole = creep.findings.size() == 1 && creep.findings[0].kind == SearchFinding::Kind::creep &&
                              creep.findings[0].answer.size > total / 2;
        whole_creeps += is_whole ? 1 : 0;

        const std::size_t culprit = history.draw(1, 64);
        history.effects[culprit] = total / 2 + 0.01;
        steps_in_creeps += commits_found(history.search()) == CommitNumbers{culprit} ? 1 : 0;
    }
    EXPECT_GE(whole_creeps, 95U);
    EXPECT_GE(steps_in_creeps, 98U);
}

TEST(CommitSearch, FollowsMergesToTheCommitsThemselves) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        KnownHistory history = tangled_history(seed);
        std::set<std::size_t> culprits;
        for (std::size_t count = history.draw(1, 2); count > 0; --count) {
            const std::size_t commit = history.draw(1, history.last()); // a merge may be slow itself
            culprits.insert(commit);
            history.effects[commit] = 0.1;
        }
        EXPECT_EQ(commits_found(history.search()), CommitNumbers(culprits.begin(), culprits.end())) << seed;
    }
}

TEST(CommitSearch, KeepsTheTrueCommitAmongTheCandidatesWhateverIsBroken) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        KnownHistory history = tangled_history(seed);
        const std::size_t culprit = history.draw(1, history.last());
        history.effects[culprit] = 0.1;
        for (int count = 0; count < 15; ++count) {
            history.broken.insert(history.draw(1, history.last() - 1));
        }
        const SearchResult result = history.search();
        ASSERT_FALSE(commits_found(result).empty()) << seed;
        for (const SearchFinding& finding : result.findings) {
            EXPECT_EQ(std::ranges::count(finding.candidates, culprit), 1) << seed;
            EXPECT_EQ(finding.candidates.back(), finding.after) << seed;
        }
    }
}

TEST(CommitSearch, AsksTheSameAgainWhereverItWasStopped) {
    KnownHistory history = tangled_history(7);
    history.effects = {{15, 0.1}, {45, 0.2}};
    history.noise = 0.004;
    std::vector<std::pair<SearchQuestion, SearchAnswer>> log;
    SearchResult result{.finished = false};
    for (std::size_t known = 0; !result.finished; ++known) {
        std::size_t asked = 0;
        result = search_commits(history.graph, 0, history.last(),
                                [&](const SearchQuestion& question) -> std::optional<SearchAnswer> {
                                    if (asked > known) {
                                        return std::nullopt;
                                    }
                                    if (asked == known) {
                                        log.emplace_back(question, history.answer(question));
                                    }
                                    EXPECT_EQ(question.baseline, log[asked].first.baseline);
                                    EXPECT_EQ(question.candidate, log[asked].first.candidate);
                                    return log[asked++].second;
                                });
    }
    EXPECT_EQ(commits_found(result), (CommitNumbers{15, 45}));
}

} // namespace
} // namespace pmubench::test
