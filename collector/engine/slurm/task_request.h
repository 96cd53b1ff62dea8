#pragma once

#include "collector/engine/request.h"

// A task makes its request from the command line again. A command that submits several requests, each narrowed in its
// own way, has changed what this file then restores.
namespace pmubench {

void save_task_request(const std::string& job_folder, const Request& request);
Request with_task_request(const std::string& job_folder, Request request);

} // namespace pmubench
