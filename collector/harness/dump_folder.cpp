#include "collector/harness/dump_folder.h"

#include "analysis/base/error.h"
#include "collector/harness/valgrind_output.h"
#include "collector/system/shell_words.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace pmubench {

DumpFolder::DumpFolder()
    : events_(watch_folder(folder_.path(), IN_CLOSE_WRITE)), stop_signal_(eventfd(0, EFD_CLOEXEC)) {
    if (!stop_signal_) {
        throw Error::from_errno("--simulate cannot create an eventfd", ExitCode::failed);
    }
}

std::string DumpFolder::name_pattern() const {
    return with_percent_doubled(folder_.path()) + "/%p.out";
}

void DumpFolder::start() {
    stop();
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
        std::filesystem::remove(entry);
    }
    sigset_t all{};
    sigset_t before{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); // an interrupt must wake the main thread
    keeper_ = std::thread([this] {
        std::array<pollfd, 2> waits{{{events_.get(), POLLIN, 0}, {stop_signal_.get(), POLLIN, 0}}};
        while (waits[1].revents == 0) {
            poll(waits.data(), waits.size(), -1);
            keep_closed_dumps();
        }
    });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

DumpFolder::Kept DumpFolder::stop() {
    if (keeper_.joinable()) {
        eventfd_t count = 1;
        eventfd_write(stop_signal_.get(), count);
        keeper_.join();
        eventfd_read(stop_signal_.get(), &count);
    }
    return std::exchange(kept_, {});
}

void DumpFolder::keep_closed_dumps() {
    read_folder_events(events_, [&](std::uint32_t kinds, std::string_view name) {
        kept_.lost_some |= (kinds & IN_Q_OVERFLOW) != 0;
        if (name.find(".out.") == std::string_view::npos) {
            return;
        }
        std::string path = folder_ / std::to_string(kept_.paths.size());
        if (std::rename((folder_ / std::string(name)).c_str(), path.c_str()) == 0) {
            kept_.paths.push_back(std::move(path));
        } else {
            kept_.lost_some = true; // it was written twice before it was moved
        }
    });
}

} // namespace pmubench
