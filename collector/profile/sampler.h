#pragma once

#include "analysis/base/descriptor.h"
#include "collector/profile/ring.h"
#include "collector/profile/sampling_plan.h"
#include "collector/profile/tally.h"
#include "collector/system/observer.h"

namespace pmubench {

// How much of a run one event's samples cover.
struct Coverage {
    std::uint64_t running_ns = 0; // less than the run's when events had to share counters
    std::uint64_t lost = 0;
};

struct SampledRun {
    Tally tally;
    std::vector<Coverage> coverage; // per event
    std::uint64_t running_ns = 0;   // of all threads and children
    double user_seconds = 0, system_seconds = 0;
};

// Samples one execution, with its threads and children.
class Sampler : public Observer {
  public:
    static constexpr std::size_t usual_ring_bytes = std::size_t{512} << 10; // what a user may lock per CPU

    explicit Sampler(const SamplingPlan& plan, std::size_t ring_bytes = usual_ring_bytes);

    void attach(pid_t process) override;
    std::vector<int> descriptors() const override;
    void drain() override;
    void set_in_region(bool inside) override;
    void ended(double user_seconds, double system_seconds) override;
    SampledRun finish();

  private:
    struct OpenEvent {
        Descriptor descriptor;
        std::size_t event = 0;
    };
    bool map_rings();
    void open_event(std::size_t event, pid_t process, const std::vector<int>& cpus);

    const SamplingPlan& plan_;
    std::size_t ring_bytes_;
    std::vector<Descriptor> trackers_; // one per CPU, as are the rings
    std::vector<Ring> rings_;
    std::vector<OpenEvent> open_events_;
    Tallier tallier_;
    std::string bytes_;
    std::vector<Record> records_;
    SampledRun run_;
};

} // namespace pmubench
