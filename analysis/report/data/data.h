#pragma once

#include "analysis/report/document/subject.h"

// The formats for programs. They come straight from the typed rows, at full precision.
namespace pmubench {

void write_json(std::ostream& out, const Report& report);
void write_csv(std::ostream& out, const Report& report);
// The plain table that pmubench reads: one row per reading.
void write_runs_csv(std::ostream& out, const Summary& summary);
void write_junit(std::ostream& out, const Report& report);

} // namespace pmubench
