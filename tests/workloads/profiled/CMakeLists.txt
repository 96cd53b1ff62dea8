# Workloads for the profiler that need more than one source file, or flags of their own.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

function(profiled_workload name kind source)
    if(kind STREQUAL "PROGRAM")
        add_executable(${name} EXCLUDE_FROM_ALL ${source})
    else()
        add_library(${name} ${kind} EXCLUDE_FROM_ALL ${source})
    endif()
    target_compile_options(${name} PRIVATE -O2 -g ${ARGN})
    add_dependencies(workloads ${name})
endfunction()

profiled_workload(linked SHARED library.c -DNAME=in_library)
profiled_workload(plugin_a MODULE library.c -DNAME=in_plugin)
profiled_workload(plugin_b MODULE library.c -DNAME=in_plugin)
profiled_workload(everywhere PROGRAM everywhere.cpp)
target_link_libraries(everywhere PRIVATE linked -pthread ${CMAKE_DL_LIBS})

profiled_workload(ten_functions_slower PROGRAM ../ten_functions.c -DSLOWER)
profiled_workload(moving PROGRAM moving.c)
profiled_workload(moving_moved PROGRAM moving.c -DMOVED)
profiled_workload(moving_edited PROGRAM moving.c -DEDITED)

# At a fixed address, and with no build ID, so that only a checksum ties it to a debug file.
profiled_workload(split_work_fixed PROGRAM ../split_work.c -fno-pie)
target_link_options(split_work_fixed PRIVATE -no-pie -Wl,--build-id=none)

profiled_workload(call_paths PROGRAM call_paths.c -fomit-frame-pointer)
target_link_libraries(call_paths PRIVATE -pthread ${CMAKE_DL_LIBS})
