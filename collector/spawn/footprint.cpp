#include "collector/spawn/footprint.h"

#include "analysis/base/descriptor.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace pmubench {
namespace {

// Advises on the whole pages within a range.
void advise_pages(std::uintptr_t start, std::uintptr_t end, int advice) {
    const auto page = static_cast<std::uintptr_t>(getpagesize());
    start = (start + page - 1) / page * page;
    end = end / page * page;
    if (start < end) {
        madvise(reinterpret_cast<void*>(start), end - start, advice); // NOLINT(performance-no-int-to-ptr)
    }
}

// All of libpfm4's writable data but its dynamic section, which the loader reads whenever it looks for a symbol.
int advise_on_libpfm(dl_phdr_info* library, std::size_t /*size*/, void* advice) {
    if (std::strstr(library->dlpi_name, "/libpfm.so") == nullptr) {
        return 0;
    }
    std::uintptr_t data_start = 0, data_end = 0, dynamic_start = 0, dynamic_end = 0;
    for (int index = 0; index < library->dlpi_phnum; ++index) {
        const auto& segment = library->dlpi_phdr[index];
        const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && data_start == 0) {
            data_start = start;
            data_end = start + segment.p_memsz;
        } else if (segment.p_type == PT_DYNAMIC) {
            dynamic_start = start;
            dynamic_end = start + segment.p_memsz;
        }
    }
    if (data_start <= dynamic_start && dynamic_end <= data_end) {
        advise_pages(data_start, dynamic_start, *static_cast<int*>(advice));
        advise_pages(dynamic_end, data_end, *static_cast<int*>(advice));
    }
    return 1;
}

int drop_read_only_pages(dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
    // A copy, or reading on would bring back the pages that hold them.
    const std::vector<ElfW(Phdr)> segments(object->dlpi_phdr, object->dlpi_phdr + object->dlpi_phnum);
    for (const auto& segment : segments) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0) {
            const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
            advise_pages(start, start + segment.p_filesz, MADV_DONTNEED);
        }
    }
    return 0;
}

// A fault maps the 64 KiB around it, but not beyond its mapping. Differing advice cuts code into smaller mappings.
int limit_fault_around(dl_phdr_info* object, std::size_t /*size*/, void* /*unused*/) {
    constexpr std::uintptr_t stripe = 16384;
    const bool is_used_here = object->dlpi_name[0] == '\0' || std::strstr(object->dlpi_name, "/libc.so") != nullptr;
    for (int index = 0; is_used_here && index < object->dlpi_phnum; ++index) {
        const auto& segment = object->dlpi_phdr[index];
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
            const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
            for (std::uintptr_t offset = 0; offset + stripe <= segment.p_filesz; offset += 2 * stripe) {
                advise_pages(start + offset, start + offset + stripe, MADV_RANDOM);
            }
        }
    }
    return 0;
}

long peak_footprint_kib() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return used.ru_maxrss;
}

} // namespace

void Footprint::prepare() {
    if (!std::exchange(is_prepared_, true)) {
        dl_iterate_phdr(limit_fault_around, nullptr);
    }
}

void Footprint::keep_small(const std::function<void()>& rehearse) {
    constexpr long slack_kib = 384; // for what a rehearsal leaves out, and the kernel's rough bookkeeping
    if (small_kib_ == 0) {
        rehearse();
        prepare();
    } else if (peak_footprint_kib() <= small_kib_ + slack_kib) {
        return;
    }
    {
        const Descriptor references(open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC));
        dl_iterate_phdr(drop_read_only_pages, nullptr);
        [[maybe_unused]] const ssize_t written = write(references.get(), "5", 1);
    }
    rehearse();
    small_kib_ = peak_footprint_kib();
}

pid_t fork_small() {
    int advice = MADV_DONTFORK;
    dl_iterate_phdr(advise_on_libpfm, &advice);
    const pid_t child = fork();
    if (child != 0) {
        const int error = errno;
        advice = MADV_DOFORK;
        dl_iterate_phdr(advise_on_libpfm, &advice);
        errno = error;
    }
    return child;
}

} // namespace pmubench
