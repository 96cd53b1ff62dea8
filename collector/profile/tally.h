#pragma once

#include "collector/profile/records.h"
#include "collector/profile/stack_tally.h"
#include "collector/profile/unwinder.h"

#include <tuple>

namespace pmubench {

void add_hits(EventHits& sum, const EventHits& more);

// How many stacks of the first event ended in each way.
using StackEnds = std::map<StackEnd, double>;

// Where the samples of one run fell. Its size depends on the code that ran, not on how long it ran.
struct Tally {
    std::vector<MappedFile> files; // in the order in which they were first seen
    std::map<FilePlace, EventHits> places;
    StackTally stacks; // waits are only here, since it takes symbols to tell whose they are
    StackEnds stack_ends;
    std::uint64_t stack_bytes_copied = 0;
    EventHits outside_regions;
    std::uint64_t samples = 0, lost = 0, throttled = 0;
};

// Follows processes through fork, exec, mmap and exit, and puts each sample in its file.
class Tallier {
  public:
    explicit Tallier(std::size_t events) : events_(events) { tally_.outside_regions.resize(events); }

    enum class Use : std::uint8_t {
        place,
        stack, // and the place
        wait,  // the sample is taken as a thread leaves its CPU, and weighs the nanoseconds until it is back
    };
    void identify(std::uint64_t event_id, std::size_t event, std::uint64_t fixed_period, Use use = Use::place);
    // What one visit to every ring found, in any order. The records are used up.
    void add_round(std::vector<Record>& records);
    Tally finish();

  private:
    struct Source {
        std::size_t event = 0;
        std::uint64_t fixed_period = 0;
        Use use = Use::place;
    };
    struct Task {
        AddressSpace space;
        std::optional<std::size_t> program;
        std::size_t threads = 1;
    };
    struct Wait {
        std::size_t event = 0;
        std::vector<FilePlace> stack;
        std::optional<std::uint64_t> since; // by `time_in_regions`
    };
    void apply_until(std::uint64_t time);
    void apply(const Record& record, const SampleRecord& sample);
    void apply(const Record& record, const MappingRecord& mapping);
    void apply(const Record& record, const ExecRecord& exec);
    void apply(const Record& record, const ForkRecord& fork);
    void apply(const Record& record, const ExitRecord& exit);
    void apply(const Record& record, const LostRecord& lost);
    void apply(const Record& record, const ThrottleRecord& throttle);
    void apply(const Record& record, const SwitchRecord& change);
    void apply(const Record& record, const RegionRecord& region);
    UnwoundStack user_stack(std::uint32_t process, const SampleRecord& sample);
    void add_stack(std::uint32_t process, const SampleRecord& sample, FilePlace place, std::size_t event,
                   const Hits& hit);
    std::uint64_t time_in_regions(std::uint64_t now) const;
    std::size_t file_number(const std::string& path, const std::string& build_id = "", std::uint32_t generated_by = 0);

    std::size_t events_;
    std::map<std::uint64_t, Source> sources_;
    std::map<std::uint32_t, Task> processes_;
    std::map<std::tuple<std::string, std::string, std::uint32_t>, std::size_t> file_numbers_;
    std::vector<Record> waiting_;
    std::uint64_t settled_time_ = 0;
    bool in_region_ = true;
    std::uint64_t region_changed_ = 0, time_in_earlier_regions_ = 0;
    std::unordered_map<std::uint32_t, Wait> waits_; // by thread
    Unwinder unwinder_;
    Tally tally_;
};

} // namespace pmubench
