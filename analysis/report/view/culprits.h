#pragma once

#include "analysis/report/document/document.h"
#include "analysis/verdict/culprit.h"

namespace pmubench {

// A table of them all, then the profile of each. Nothing without culprits.
void add_culprit_sections(Document& document, const std::vector<Culprit>& culprits);

} // namespace pmubench
