#pragma once

#include "analysis/derive/formula.h"
#include "analysis/model/column.h"

namespace pmubench {

struct DerivedColumn {
    Column column;
    bool divided_by_zero = false; // in at least one run
};

// Evaluates the formula run by run. Only where the inputs share no run, it works from their summaries and
// propagates their errors.
DerivedColumn derive_column(Formula& formula, const std::vector<const Column*>& inputs);

} // namespace pmubench
