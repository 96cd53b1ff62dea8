#pragma once

#include "analysis/model/metric.h"

#include <string>

namespace pmubench {

// What a column of a VTune report holds, as far as its title and the cells seen so far tell.
class VtuneColumn {
  public:
    explicit VtuneColumn(std::string_view title);

    const std::string& title() const { return title_; }
    bool is_text() const { return kind_ == Kind::text; }
    bool is_inclusive() const { return inclusive_; } // a ":Total" column, which counts callees too
    bool is_cpu_time() const { return subject_ == "cpu_time"; }
    bool is_instructions() const;
    bool is_cpi() const { return subject_ == "cpi_rate"; }
    bool is_summed() const; // over a function's rows; other columns are averaged

    // A column with an unknown title is text if its first filled cell is.
    void notice_first_cell(std::string_view cell);
    // A cell's number in the column's unit; nothing if the suffix does not fit.
    std::optional<double> convert(double value, std::string_view suffix, bool is_root);
    MetricInfo info() const;

  private:
    enum class Kind : std::uint8_t { text, time, count, rate, unknown };
    Kind kind_of_subject() const;

    std::string title_;
    std::string subject_; // the title's key without ":Self", ":Total" and "(%)"
    Kind kind_ = Kind::unknown;
    bool inclusive_ = false, percent_ = false, filled_ = false, whole_numbers_ = true;
    std::string unit_; // from the cells
};

} // namespace pmubench
