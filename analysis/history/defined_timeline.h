#pragma once

#include "analysis/history/timeline.h"

namespace pmubench {

// A timeline with further derived metrics, for formulas that were not known when its results were stored. Those are
// worked out from every stored result, in time linear in the nights; formulas that were stored cost nothing.
class DefinedTimeline : public Timeline {
  public:
    DefinedTimeline(const Timeline& stored, const std::vector<Definition>& definitions);

    std::vector<NightValue> values(std::size_t night, std::span<const std::size_t> wanted) const override;
    std::vector<Episode> episodes(std::size_t night, std::span<const std::size_t> wanted) const override;
    Result result(std::size_t night) const override { return stored_.result(night); }
    std::vector<PairedSeries> pairs(std::size_t night) const override { return stored_.pairs(night); }
    const NightlyLog& nightly_log() const override { return stored_.nightly_log(); }

  private:
    std::span<const std::size_t> stored_among(std::span<const std::size_t> wanted) const;
    void derive_night(std::size_t night, const std::vector<Definition>& definitions);

    const Timeline& stored_;
    std::vector<std::vector<NightValue>> values_; // by night, of the further tracks alone
    std::vector<std::vector<Episode>> episodes_;
};

} // namespace pmubench
