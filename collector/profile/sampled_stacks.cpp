#include "collector/profile/sampled_stacks.h"

#include <algorithm>
#include <utility>

namespace pmubench {
namespace {

// A place stands for its function, and for those that were inlined there.
std::vector<Frame> frames_at(const MappedFile& file, Binary* binary, std::uint64_t offset) {
    const Site unnamed = site_without_symbol(file, offset);
    const auto address = binary != nullptr ? binary->address_of(offset) : std::nullopt;
    const Symbol* symbol = address ? binary->symbol_at(*address) : nullptr;
    std::vector<Frame> frames{{unnamed.module, symbol != nullptr ? demangled(symbol->name) : unnamed.function}};
    if (symbol != nullptr) {
        for (const std::string_view name : binary->inlined_at(*address)) {
            Frame frame{unnamed.module, demangled(name), true};
            if (frame.function != frames.back().function) { // recursion, or a part that was split off and put back
                frames.push_back(std::move(frame));
            }
        }
    }
    return frames;
}

using FramesByPlace = std::map<FilePlace, std::vector<std::uint32_t>>;

FramesByPlace name_places(const Tally& tally, Symbolizer& symbolizer, CallStacksBuilder& builder) {
    FramesByPlace named;
    for (const StackTally::Node& node : tally.stacks.nodes()) {
        named.try_emplace(node.place);
    }
    const MappedFile* file = nullptr;
    Binary* binary = nullptr;
    for (auto& [place, frames] : named) {
        if (place == StackTally::cut_short) {
            frames.push_back(builder.frame(Frame::cut_short()));
            continue;
        }
        if (file != &tally.files[place.file]) {
            file = &tally.files[place.file];
            binary = symbolizer.binary_of(*file);
        }
        for (const Frame& frame : frames_at(*file, binary, place.offset)) {
            frames.push_back(builder.frame(frame));
        }
    }
    return named;
}

} // namespace

Sites costly_callers(const Tally& tally, Symbolizer& symbolizer) {
    constexpr double least_share = 0.002;
    const std::vector<StackTally::Node>& nodes = tally.stacks.nodes();
    const std::size_t events = tally.outside_regions.size();
    Tally callers{.files = tally.files};
    for (std::size_t event = 0; event < events; ++event) {
        std::vector<double> below(nodes.size());
        double total = 0;
        for (const auto& [end, hits] : tally.stacks.ends()) {
            below[end.node] += end.event == event ? hits.events : 0;
            total += end.event == event ? hits.events : 0;
        }
        for (std::size_t node = nodes.size(); node-- > 0;) {
            if (nodes[node].caller != StackTally::no_caller) {
                below[nodes[node].caller] += below[node];
            }
            if (below[node] > least_share * total && nodes[node].place != StackTally::cut_short) {
                EventHits& hits = callers.places[nodes[node].place];
                hits.resize(events);
                hits[event].events += below[node];
            }
        }
    }
    return symbolizer.resolve(callers);
}

void SampledStacks::add_run(Tally& tally, Symbolizer& symbolizer) {
    constexpr std::size_t wanted_paths = 300'000;
    constexpr std::size_t fewest_sites = 15'000;
    const std::size_t room = wanted_paths - std::min(builder_.node_count(), wanted_paths);
    tally.stacks.shrink_to(std::max(room / 3, fewest_sites));
    merge_variances_.push_back(tally.stacks.merge_variances());
    const FramesByPlace named = name_places(tally, symbolizer, builder_);
    struct Path {
        std::uint32_t function = CallNode::none; // ends in the place's own function
        std::uint32_t end = CallNode::none;      // and in what was inlined there
        std::uint32_t frame = CallNode::none;    // that function
    };
    std::vector<Path> paths;
    paths.reserve(tally.stacks.nodes().size());
    for (const StackTally::Node& node : tally.stacks.nodes()) {
        const std::vector<std::uint32_t>& frames = named.at(node.place);
        Path path = node.caller == StackTally::no_caller ? Path{} : paths[node.caller];
        if (path.frame != frames.front()) { // a function that calls itself stands once, however deep it went
            path.frame = frames.front();
            path.function = builder_.call(path.end, path.frame);
        }
        path.end = path.function;
        for (const std::uint32_t inlined : std::span(frames).subspan(1)) {
            path.end = builder_.call(path.end, inlined);
        }
        paths.push_back(path);
    }
    std::vector<Cost>& costs = runs_.emplace_back();
    costs.reserve(tally.stacks.ends().size());
    for (const auto& [end, hits] : tally.stacks.ends()) {
        costs.push_back({static_cast<std::uint32_t>(end.event), paths[end.node].end, hits.events});
    }
}

CallStacks SampledStacks::finish(const std::vector<Metric>& metrics) && {
    for (const Metric& metric : metrics) {
        const std::size_t column = builder_.column(metric.name, metric.scales.size(), metric.sample_weight);
        double sum = 0;
        double variance = 0;
        for (std::size_t run = 0; run < metric.scales.size(); ++run) {
            const double scale = metric.scales[run];
            variance += merge_variances_.at(run)[metric.event] * scale * scale;
            for (const Cost& cost : runs_.at(run)) {
                if (cost.event == metric.event) {
                    builder_.add(column, run, cost.node, cost.events * scale);
                    sum += cost.events * scale;
                }
            }
        }
        if (variance > 0) { // a merged stack is a coarser sample
            builder_.column(metric.name, 0, metric.sample_weight + variance / sum);
        }
    }
    runs_.clear();
    return std::exchange(builder_, {}).finish();
}

} // namespace pmubench
