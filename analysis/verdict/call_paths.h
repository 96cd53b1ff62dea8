#pragma once

#include "analysis/model/inclusive.h"
#include "analysis/verdict/rows.h"

namespace pmubench {

// Gives the rows of functions their inclusive costs. It is shown each pair in turn: a program, and then its functions.
class InclusiveRows {
  public:
    void complete(std::span<ComparisonRow> rows, const SeriesPair& pair);

  private:
    const SeriesKey* program_ = nullptr; // if it has stacks
    InclusiveCosts baseline_, candidate_;
};

// For the programs that have stacks on both sides, adds the paths that account for their changes and the compared
// trees. They explain a verdict, and decide none.
void compare_call_paths(Comparison& comparison, const std::vector<SeriesPair>& pairs, const Judging& judging);

} // namespace pmubench
