#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// Labels as one JSON object on one line, which SQL can query.
std::string labels_to_json(const Labels& labels);
Labels labels_from_json(const std::string& text, const std::string& file);

} // namespace pmubench
