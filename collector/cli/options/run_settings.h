#pragma once

#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"
#include "collector/cli/options/measure_options.h"
#include "collector/cli/options/suite_options.h"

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
