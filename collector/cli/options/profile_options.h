#pragma once

#include "collector/cli/options/command.h"
#include "collector/profile/options.h"

namespace pmubench {

// --profile, --profile-events, --profile-runs and --profile-frequency.
Options profile_options(ProfileOptions& target);

} // namespace pmubench
