#pragma once

#include "collector/engine/planned_request.h"
#include "collector/engine/private_copy.h"

#include <deque>

namespace pmubench {

// Tells a change in the source from a lucky link, by measuring the sides of a job again in other link orders.
class LinkOrders : private LayoutSupply {
  public:
    explicit LinkOrders(const PlannedRequest& request) : request_(request) {}

    // After the job's builds, with a tree for each side, or with none if it has nothing to relink. The job must stay
    // until the next call. Notes the sides whose programs are the same.
    void begin(const SuiteJob& job, std::vector<BuiltTree> trees, std::vector<Note>& notes);
    // As `measure_interleaved`. If that finds a change which may be luck, adds runs of relinked programs or a note.
    void measure(Collector& collector, std::vector<Workload> workloads, Interleaving plan, Result& result);

  private:
    std::size_t provide(std::size_t wanted) override;
    std::uint64_t use(std::size_t layout) override;

    bool suspects_luck(const Interleaving& plan, const Result& result) const;
    void require_room(const Result& result) const;
    void prepare();
    void add_layouts(std::size_t wanted);
    void discard();
    std::size_t least() const;
    std::size_t most() const;
    std::size_t count() const;
    std::uint64_t seed_of(std::size_t layout) const;

    const PlannedRequest& request_;
    const SuiteJob* job_ = nullptr;
    std::vector<BuiltTree> trees_;
    std::string identity_;                // of the builds and programs; jobs that share it share their layouts
    std::vector<LinkedContent> contents_; // of each side's programs
    std::string obstacle_;                // why these cannot be relinked, once that is known
    std::deque<PrivateCopy> copies_;
    std::deque<Relinker> relinkers_;
    bool is_exhausted_ = false;
    double seconds_left_ = 0;
    ProgressListener progress_;
};

} // namespace pmubench
