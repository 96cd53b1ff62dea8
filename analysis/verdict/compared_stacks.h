#pragma once

#include "analysis/verdict/comparison.h"

namespace pmubench {

// The call stacks of two sides as one tree, for one metric of one program. Its frames are just names.
struct ComparedStacks {
    struct Costs {
        double baseline = 0, candidate = 0;   // means of a run, with all that the path calls
        Verdict verdict = Verdict::unchanged; // any other where the change stands out from the noise
    };

    SeriesKey key;
    std::string metric, unit;
    std::vector<std::string> names;
    std::vector<CallNode> nodes; // depth-first; the first stands for the whole, and is no function
    std::vector<Costs> costs;    // by node
    double drift = 1;            // the factor that the unchanged paths have in common, which is put down to the machine
};

} // namespace pmubench
