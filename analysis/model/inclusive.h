#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/series_key.h"

#include <optional>
#include <span>

// Costs that include what a function calls.
namespace pmubench {

// For each node, the mean over the runs of what ends there.
std::vector<double> own_costs(const CallStacks& stacks, const StackColumn& column);
// Adds each node's cost to those of all its callers.
std::vector<double> with_callees(std::span<const CallNode> nodes, std::vector<double> own);
// For each of `frames` frames, the cost of the stacks that hold it, however often. The nodes are in depth-first order.
std::vector<double> costs_under_frames(std::span<const CallNode> nodes, std::span<const double> inclusive,
                                       std::size_t frames);

// The same for each function, inlined or not, as a mean over the runs. The sites have no line.
std::map<Site, double> inclusive_costs(const CallStacks& stacks, const StackColumn& column);

// Those of every metric, for the rows of a report.
class InclusiveCosts {
  public:
    InclusiveCosts() = default;
    explicit InclusiveCosts(const CallStacks& stacks);

    // Nothing for a line, or a metric without stacks. What is on no stack, such as `other`, has just its own cost.
    std::optional<double> of(const SeriesKey& function, std::string_view metric, std::optional<double> own) const;

  private:
    std::map<std::string, std::map<Site, double>, std::less<>> by_metric_;
};

} // namespace pmubench
