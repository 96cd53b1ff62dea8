#pragma once

#include "collector/site/concerns.h"

namespace pmubench {

// A benchmark in the grid, by its first metric on one machine.
struct BenchmarkTile {
    std::string title, page;
    Urgency urgency = Urgency::steady;
    std::string metric, machine, unit;
    std::optional<double> value, noise;
    std::optional<double> ratio; // of its open concern, or else of its last change
    std::optional<std::int64_t> changed;
    Tone tone = Tone::plain; // of that change
    Better better = Better::lower;
    Sketch sketch;
};

struct MachineHealth {
    const SiteMachine* machine = nullptr;
    std::int64_t due = 0; // when its next night is overdue
    bool silent = false;  // others have measured since then
    bool retired = false; // and for so long that it is no news
    std::size_t measured = 0, failed = 0;
    std::vector<double> noises; // of each benchmark
    // For each recent night, the newest first: each benchmark's value as a part of its usual one.
    std::vector<std::vector<double>> levels;

    Sketch sketch() const; // of the median benchmark, which only the machine can move
};

// What the front page and the grid show, gathered one benchmark at a time.
class Morning {
  public:
    explicit Morning(const JudgedLab& lab);
    void add(const BenchmarkPast& benchmark, const std::vector<Concern>& own);
    void finish();

    std::size_t count(Urgency urgency) const;
    std::string headline() const;
    Tone tone() const;

    std::vector<Concern> concerns;    // by urgency, then the newest origin first, then the largest first
    std::vector<BenchmarkTile> tiles; // by urgency, then by name
    std::vector<MachineHealth> machines;

  private:
    Outcome outcome_;
};

} // namespace pmubench
