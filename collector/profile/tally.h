#pragma once

#include "collector/profile/address_space.h"
#include "collector/profile/records.h"

namespace pmubench {

// The samples of one event at one place.
struct Hits {
    double samples = 0;
    double events = 0;  // the sum of their periods
    double squares = 0; // the sum of their squared periods, which estimates the variance of `events`
    Hits& operator+=(const Hits& more);
};
using EventHits = std::vector<Hits>; // one per sampled event
void add_hits(EventHits& sum, const EventHits& more);

struct MappedFile {
    std::string path; // or a name in brackets, such as "[kernel]", for code that is in no file
    std::string build_id;
    double program_samples = 0; // of all processes that ran this file as their program
    bool is_program = false;
    bool on_disk() const { return path.starts_with('/'); }
};

// Where the samples of one run fell. Its size depends on the code that ran, not on how long it ran.
struct Tally {
    std::vector<MappedFile> files; // in the order in which they were first seen
    std::map<FilePlace, EventHits> places;
    EventHits outside_regions;
    std::uint64_t samples = 0, lost = 0, throttled = 0;
};

// Follows processes through fork, exec, mmap and exit, and puts each sample in its file.
class Tallier {
  public:
    explicit Tallier(std::size_t events) : events_(events) { tally_.outside_regions.resize(events); }

    void identify(std::uint64_t event_id, std::size_t event, std::uint64_t fixed_period);
    // What one visit to every ring found, in any order. The records are used up.
    void add_round(std::vector<Record>& records);
    Tally finish();

  private:
    struct Source {
        std::size_t event = 0;
        std::uint64_t fixed_period = 0;
    };
    struct Task {
        AddressSpace space;
        std::optional<std::size_t> program;
        std::size_t threads = 1;
    };
    void apply_until(std::uint64_t time);
    void apply(std::uint32_t process, const SampleRecord& sample);
    void apply(std::uint32_t process, const MappingRecord& mapping);
    void apply(std::uint32_t process, const ExecRecord& exec);
    void apply(std::uint32_t process, const ForkRecord& fork);
    void apply(std::uint32_t process, const ExitRecord& exit);
    void apply(std::uint32_t process, const LostRecord& lost);
    void apply(std::uint32_t process, const ThrottleRecord& throttle);
    void apply(std::uint32_t process, const RegionRecord& region);
    std::size_t file_number(const std::string& path, const std::string& build_id = "");

    std::size_t events_;
    std::map<std::uint64_t, Source> sources_;
    std::map<std::uint32_t, Task> processes_;
    std::map<std::pair<std::string, std::string>, std::size_t> file_numbers_;
    std::vector<Record> waiting_;
    std::uint64_t settled_time_ = 0;
    bool in_region_ = true;
    Tally tally_;
};

} // namespace pmubench
