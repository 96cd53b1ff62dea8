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

} // namespace pmubench::test
