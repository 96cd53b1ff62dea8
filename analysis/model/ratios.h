#pragma once

#include "analysis/model/metric.h"

#include <span>

namespace pmubench {

// A derived metric that means the same on every CPU and in every format.
struct StandardRatio {
    const char* name;
    const char* formula;
    Better better;
    bool share;
    bool automatic; // derived wherever its inputs are; the others belong to the `overhead` preset
    const char* description;

    Definition definition() const;
};

std::span<const StandardRatio> standard_ratios();
const StandardRatio* find_standard_ratio(std::string_view name);

} // namespace pmubench
