#include "collector/profile/code/disassemblers.h"

#include "analysis/base/error.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <string>

namespace pmubench {
namespace {

void* disassembler_function(const char* title, const std::string& file, const char* name) {
    void* library = dlopen(file.c_str(), RTLD_NOW);
    void* function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr) {
        throw Error(fmt::format("profiles need the {} library: {}", title, dlerror()));
    }
    return function;
}

} // namespace

void* zydis_function(const char* name) {
    return disassembler_function(
        "Zydis",
        fmt::format("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION)), name);
}

void* capstone_function(const char* name) {
    return disassembler_function("Capstone", fmt::format("libcapstone.so.{}", CS_API_MAJOR), name);
}

} // namespace pmubench
