#include "collector/profile/tally.h"

#include <algorithm>
#include <limits>

namespace pmubench {
namespace {

std::string mapped_file_name(const std::string& path) {
    const bool anonymous = path.starts_with("//") || path.starts_with("/memfd:") || path.starts_with("/dev/zero");
    return path == MappedFile::vdso || (path.starts_with('/') && !anonymous) ? path : MappedFile::anonymous;
}

} // namespace

void add_hits(EventHits& sum, const EventHits& more) {
    sum.resize(std::max(sum.size(), more.size()));
    for (std::size_t event = 0; event < more.size(); ++event) {
        sum[event] += more[event];
    }
}

void Tallier::identify(std::uint64_t event_id, std::size_t event, std::uint64_t fixed_period, Use use) {
    sources_[event_id] = {event, fixed_period, use};
}

// A library can be mapped on one CPU and sampled on another, so records count in the order of time. A ring that
// was read early in this round may yet get an older record than one read late; it cannot get one older than the
// newest of the round before.
void Tallier::add_round(std::vector<Record>& records) {
    std::move(records.begin(), records.end(), std::back_inserter(waiting_));
    records.clear();
    std::stable_sort(waiting_.begin(), waiting_.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
    const std::uint64_t newest = waiting_.empty() ? settled_time_ : waiting_.back().time;
    apply_until(settled_time_);
    settled_time_ = newest;
}

Tally Tallier::finish() {
    apply_until(std::numeric_limits<std::uint64_t>::max());
    return std::move(tally_);
}

void Tallier::apply_until(std::uint64_t time) {
    auto record = waiting_.begin();
    for (; record != waiting_.end() && record->time <= time; ++record) {
        std::visit([&](const auto& body) { apply(*record, body); }, record->body);
    }
    waiting_.erase(waiting_.begin(), record);
}

std::size_t Tallier::file_number(const std::string& path, const std::string& build_id, std::uint32_t generated_by) {
    const auto [entry, is_new] = file_numbers_.try_emplace({path, build_id, generated_by}, tally_.files.size());
    if (is_new) {
        tally_.files.push_back({path, build_id, generated_by});
    }
    return entry->second;
}

// Where it is cut short, the mark of that stands outermost.
UnwoundStack Tallier::user_stack(std::uint32_t process, const SampleRecord& sample) {
    UnwoundStack stack;
    if (const auto task = processes_.find(process); task != processes_.end() && sample.user) {
        stack = unwinder_.unwind(sample.user->registers, sample.user->stack, task->second.space, tally_.files);
    }
    if (stack.places.empty()) { // within exec or exit, there is no caller to find
        stack.end = sample.in_user_space ? StackEnd::no_rule : StackEnd::whole;
    }
    if (stack.end != StackEnd::whole) {
        stack.places.push_back(StackTally::cut_short);
    }
    return stack;
}

void Tallier::add_stack(std::uint32_t process, const SampleRecord& sample, FilePlace place, std::size_t event,
                        const Hits& hit) {
    UnwoundStack stack = user_stack(process, sample);
    if (stack.places.empty() || stack.places.front() != place) {
        stack.places.insert(stack.places.begin(), place);
    }
    tally_.stacks.add(stack.places, event, hit);
    tally_.stack_bytes_copied += sample.user ? sample.user->stack.size() : 0;
    tally_.stack_ends[stack.end] += event == 0 ? 1 : 0;
}

void Tallier::apply(const Record& record, const SampleRecord& sample) {
    const auto known = sources_.find(sample.event_id);
    if (known == sources_.end()) {
        return;
    }
    const Source& source = known->second;
    if (source.use == Use::wait) {
        waits_[record.thread] = {source.event, user_stack(record.process, sample).places};
        return;
    }
    const auto period = static_cast<double>(sample.period != 0 ? sample.period : source.fixed_period);
    const Hits hit{1, period, period * period};
    if (!in_region_) {
        tally_.outside_regions[source.event] += hit;
        return;
    }
    std::optional<FilePlace> place;
    if (const auto task = processes_.find(record.process); task != processes_.end()) {
        place = task->second.space.find(sample.address);
        if (const auto program = task->second.program) {
            ++tally_.files[*program].program_samples;
        }
    }
    if (!sample.in_user_space || !place) {
        place = {file_number(sample.in_user_space ? MappedFile::unknown : MappedFile::kernel), 0};
    }
    EventHits& hits = tally_.places[*place];
    hits.resize(events_);
    hits[source.event] += hit;
    ++tally_.samples;
    if (source.use == Use::stack) {
        add_stack(record.process, sample, *place, source.event, hit);
    }
}

void Tallier::apply(const Record& record, const SwitchRecord& change) {
    const auto found = waits_.find(record.thread);
    if (found == waits_.end()) {
        return;
    }
    Wait& wait = found->second;
    const std::uint64_t now = time_in_regions(record.time);
    if (change.kind == SwitchRecord::Kind::blocked && !wait.since) {
        wait.since = now;
        return;
    }
    if (change.kind == SwitchRecord::Kind::resumed && wait.since && now > *wait.since) {
        if (wait.stack.empty()) {
            wait.stack.push_back({file_number(MappedFile::kernel), 0});
        }
        const auto nanoseconds = static_cast<double>(now - *wait.since);
        tally_.stacks.add(wait.stack, wait.event, {1, nanoseconds, nanoseconds * nanoseconds});
    }
    waits_.erase(found);
}

void Tallier::apply(const Record& record, const MappingRecord& mapping) {
    const std::string name = mapped_file_name(mapping.path);
    const bool is_generated = name == MappedFile::anonymous;
    const std::size_t file = is_generated ? file_number(name, "", record.process) : file_number(name, mapping.build_id);
    Task& task = processes_[record.process];
    task.space.map(mapping.start, mapping.length, {file, is_generated ? mapping.start : mapping.file_offset});
    // After exec, the program is mapped before its interpreter.
    if (!task.program && tally_.files[file].on_disk()) {
        task.program = file;
        tally_.files[file].is_program = true;
    }
}

void Tallier::apply(const Record& record, const ExecRecord& /*exec*/) {
    processes_[record.process] = Task{};
}

void Tallier::apply(const Record& record, const ForkRecord& fork) {
    const auto parent = processes_.find(fork.parent);
    if (parent == processes_.end()) {
        return;
    }
    if (record.process == fork.parent) {
        ++parent->second.threads;
    } else {
        processes_[record.process] = Task{parent->second.space, parent->second.program};
    }
}

void Tallier::apply(const Record& record, const ExitRecord& /*exit*/) {
    const auto task = processes_.find(record.process);
    if (task != processes_.end() && --task->second.threads == 0) {
        processes_.erase(task);
    }
}

void Tallier::apply(const Record& /*record*/, const LostRecord& lost) {
    tally_.lost += lost.count;
}

void Tallier::apply(const Record& /*record*/, const ThrottleRecord& /*throttle*/) {
    ++tally_.throttled;
}

void Tallier::apply(const Record& record, const RegionRecord& region) {
    time_in_earlier_regions_ = time_in_regions(record.time);
    region_changed_ = record.time;
    in_region_ = region.inside;
}

// A clock that stands still outside regions.
std::uint64_t Tallier::time_in_regions(std::uint64_t now) const {
    return time_in_earlier_regions_ + (in_region_ && now > region_changed_ ? now - region_changed_ : 0);
}

} // namespace pmubench
