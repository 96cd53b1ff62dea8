cmake_minimum_required(VERSION 3.22)
project(pmubench VERSION 1.1.0 DESCRIPTION "Benchmarks under hardware counters, with verdicts that can be trusted"
        LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(PMUBENCH_FUZZ "Build the libFuzzer targets too; needs clang" OFF)
option(PMUBENCH_WERROR "Treat compiler warnings as errors" OFF)
set(PMUBENCH_SANITIZE "" CACHE STRING "Sanitizers for everything but the test workloads")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET fmt libdw libelf muparser re2 tomlplusplus)
find_package(simdjson REQUIRED)
find_file(PFM_HEADER perfmon/pfmlib.h REQUIRED) # not linked: it is loaded for the first vendor's event name
find_library(CSV_LIBRARY csv REQUIRED)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED) # each shared library slows the start
find_library(EXPAT_LIBRARY NAMES libexpat.a expat REQUIRED)
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
find_package(zydis 4 REQUIRED) # nor this, which a profile loads
pkg_check_modules(CAPSTONE REQUIRED capstone) # nor this, which finds loops on arm64
# The chart library that `history site` writes out. It is text, so a cross build takes this machine's.
find_file(DYGRAPHS_SCRIPT dygraph.min.js PATHS /usr/share/javascript/dygraphs NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_file(DYGRAPHS_LICENCE copyright PATHS /usr/share/doc/libjs-dygraphs NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)

add_library(pmubench_settings INTERFACE)
target_include_directories(pmubench_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(pmubench_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                       $<$<BOOL:${PMUBENCH_WERROR}>:-Werror>)
target_link_libraries(pmubench_settings INTERFACE PkgConfig::LIBRARIES)
if(PMUBENCH_SANITIZE)
    target_compile_options(pmubench_settings INTERFACE -fsanitize=${PMUBENCH_SANITIZE} -fno-sanitize-recover=all)
    # Relocating the sanitizers' tables would take a third of each start.
    target_link_options(pmubench_settings INTERFACE -fsanitize=${PMUBENCH_SANITIZE} -no-pie)
endif()

# One library per layer; each may use only those before it.
function(pmubench_layer name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "^cli/|(^|/)main\\.cpp$")
    list(TRANSFORM sources PREPEND ${folder}/)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC pmubench_settings ${ARGN})
endfunction()

# Puts the files that match a pattern into a layer, as `std::vector<EmbeddedFile> pmubench::SYMBOL()`.
function(pmubench_embed layer symbol)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(entries "")
    foreach(path IN LISTS files)
        file(READ ${path} content)
        cmake_path(GET path FILENAME name)
        string(APPEND entries "{\"${name}\", R\"embedded(${content})embedded\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${symbol}.cpp @ONLY CONTENT [[#include "analysis/base/embedded.h"
namespace pmubench { std::vector<EmbeddedFile> @symbol@() { return {@entries@}; } }
]])
    target_sources(${layer} PRIVATE ${PROJECT_BINARY_DIR}/${symbol}.cpp)
endfunction()

pmubench_layer(analysis analysis simdjson::simdjson ${CSV_LIBRARY} ${UTF8PROC_LIBRARY} ${EXPAT_LIBRARY}
               ${SQLITE_LIBRARY} ${CMAKE_DL_LIBS})
pmubench_layer(events events analysis)
pmubench_layer(collector collector events)
pmubench_layer(cli collector/cli collector)
pmubench_embed(analysis html_assets analysis/report/assets/*)
pmubench_embed(events preset_files events/presets/*.toml)
pmubench_embed(collector site_files collector/site/assets/*)
pmubench_embed(collector chart_script ${DYGRAPHS_SCRIPT})
pmubench_embed(collector chart_licence ${DYGRAPHS_LICENCE})
set_source_files_properties(collector/cli/command_line.cpp collector/cli/commands/doctor_command.cpp PROPERTIES
                            COMPILE_DEFINITIONS PMUBENCH_VERSION="${PROJECT_VERSION}")

add_executable(pmubench collector/cli/main.cpp)
target_link_libraries(pmubench PRIVATE cli)
# Binding symbols lazily would page every library into the spawner, whose size is the floor of `max-rss`.
target_link_options(pmubench PRIVATE LINKER:-z,now)

include(scripts/install.cmake)

# The emulated machine and the benchmarks need the workloads without the tests.
add_subdirectory(tests/workloads)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
