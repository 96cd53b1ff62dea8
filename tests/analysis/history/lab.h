#pragma once

#include "analysis/base/temporary_folder.h"
#include "analysis/history/check.h"
#include "analysis/io/history/store.h"
#include "tests/support/support.h"

namespace pmubench::test {

// A history in a scratch folder, with one result a day.
class Lab {
  public:
    static constexpr std::int64_t first_day = 1767225600; // 2026-01-01

    // Gives the result the commit "cN" and the time of night N, and the machine "lab" unless it has one.
    static Result dated(Result result, int night);
    static Result result(double value, const std::string& metric = metrics::wall_time);

    void store(const std::vector<Result>& results) const;
    // The following nights.
    void add(const Result& result, int times = 1);
    void add(const std::vector<double>& values, const std::string& metric = metrics::wall_time);
    // Nights that stray from the level by up to that fraction, in a fixed pattern.
    void add_around(double level, int count, double stray = 0.002);
    void pin(std::optional<std::size_t> night) const;
    void pin_newest() const { pin(nights_ - 1); }

    Comparison check(const GateOptions& gate = {}, const HistoryView& view = {}) const;
    Comparison check(const Result& candidate) const;
    ComparisonRow row(const GateOptions& gate = {}) const { return check(gate).rows.at(0); } // its pointers dangle
    Verdict verdict(double threshold = 0.02) const { return row({.thresholds = {{.change = threshold}}}).verdict; }

    std::string path() const { return folder_ / "lab.db"; }

  private:
    TemporaryFolder folder_;
    int nights_ = 0;
};

std::size_t notes_coded(const Comparison& comparison, const std::string& code);

} // namespace pmubench::test
