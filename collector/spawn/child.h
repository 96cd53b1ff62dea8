#pragma once

#include "analysis/base/descriptor.h"
#include "collector/spawn/launch.h"

#include <array>
#include <csignal>
#include <memory>

namespace pmubench {

// What a child tells before its exec, through memory that it shares with the spawner.
struct ChildReport {
    Clock::time_point started;
    std::optional<Ending> failure;
};

// Descriptors for standard input, output and error; -1 leaves one as it is.
using Streams = std::array<int, 3>;

// Creates the processes of one launch. All that allocates is done once, here, so that a child only makes system calls.
class ChildStarter {
  public:
    ChildStarter(const Launch& launch, const sigset_t& signal_mask, ChildReport& report);

    // Both return the child, which leads a new process group, or -1 with errno set.
    // This one returns before the exec. Until then the child uses this object, so it must be waited for.
    pid_t start(const Streams& streams) const;
    // The child waits before its exec until `gate` is closed.
    pid_t start_held(const Streams& streams, Descriptor& gate) const;

  private:
    // What a child that shares our memory needs until its exec.
    struct Nursery {
        const ChildStarter* starter;
        Streams streams;
        alignas(16) std::array<char, 65536> stack;
    };

    // ASan does not know the child's stack, and these never return to clear their marks from it.
    [[gnu::no_sanitize_address]] static int enter_child(void* nursery);
    [[noreturn, gnu::no_sanitize_address]] void become_command(const Streams& streams, int gate) const;
    [[gnu::no_sanitize_address]] void require(bool done, Ending::Step step) const;

    const Launch& launch_;
    const sigset_t& signal_mask_;
    ChildReport& report_;
    std::vector<std::string> assignments_;
    std::vector<const char*> arguments_, environment_;
    std::unique_ptr<Nursery> nursery_ = std::make_unique_for_overwrite<Nursery>();
};

} // namespace pmubench
