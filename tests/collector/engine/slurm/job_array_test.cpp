#include "collector/engine/slurm/job_array.h"

#include <gtest/gtest.h>

namespace pmubench::test {

TEST(JobArray, WritesIndicesAsRangesAndReadsReceipts) {
    EXPECT_EQ(slurm_index_ranges({1, 2, 3, 7, 9, 10}), "1-3,7,9-10");
    JobArray job;
    EXPECT_FALSE(job.take_receipt("sbatch: Job 5 to start at noon"));
    EXPECT_TRUE(job.take_receipt("Charged to lab\n42;north\n"));
    EXPECT_EQ(job.id, "42");
    EXPECT_EQ(job.cluster, "north");
}

TEST(JobArray, AsksForExclusiveNodesUnlessTheUserSharesThem) {
    using Words = std::vector<std::string>;
    for (const std::string word : {"--oversubscribe", "--overs", "-s", "-Hs"}) {
        EXPECT_EQ(SbatchArguments({word}).passed, (Words{"--nodes=1", "--export=ALL", word}));
    }
    for (const std::string word : {"--overcommit", "-pslow", "--signal=s"}) {
        EXPECT_EQ(SbatchArguments({word}).passed.front(), "--exclusive") << word;
    }
}

TEST(JobArray, SaysWhichOfTheUsersValuesItCannotUse) {
    const SbatchArguments given({"-a1-5%2", "--wrap", "true", "--job-name=night"});
    EXPECT_EQ(given.throttle, "%2");
    EXPECT_EQ(given.name_prefix, "night-");
    EXPECT_EQ(given.notes.size(), 2U);
}

} // namespace pmubench::test
