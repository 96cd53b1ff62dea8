#pragma once

// The libraries are loaded on first use: their relocations would slow every start, and raise the floor of `max-rss`.
// Each of these throws when its library is not installed.
namespace pmubench {

void* zydis_function(const char* name);
void* capstone_function(const char* name);

} // namespace pmubench
