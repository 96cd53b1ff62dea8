#pragma once

#include "collector/cli/gate_options.h"
#include "collector/cli/input_options.h"
#include "collector/cli/measure_options.h"
#include "collector/cli/suite_options.h"

namespace pmubench {

// Every option of `run`.
struct RunSettings {
    MeasureSettings measuring;
    std::string baseline;
    ReadOptions reading;
    GateOptions gate;
    ViewSettings view;
    OutputSettings output;
    SuiteSettings suite;

    Options options();
};

} // namespace pmubench
