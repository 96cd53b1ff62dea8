#pragma once

#include "analysis/report/document/document.h"
#include "analysis/stats/summary.h"
#include "analysis/verdict/comparison.h"

// Call stacks for people: short trees of paths, and flame graphs.
namespace pmubench {

void add_call_tree_sections(Document& document, const Summary& summary);
void add_call_tree_sections(Document& document, const Comparison& comparison, bool details);

} // namespace pmubench
