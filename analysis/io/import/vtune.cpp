// VTune's hotspots, hardware-event and top-down reports, as CSV or as the tab-separated export of its window.
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/csv_table.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/vtune_column.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

bool starts_with_any_of(std::string_view key, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return key.starts_with(start); });
}

// The column that names the rows: the first, unless the functions' column has been moved.
std::size_t vtune_name_column(const std::vector<std::string>& titles) {
    const auto found = std::ranges::find_if(titles, [](const std::string& title) {
        const std::string key = title_key(title);
        return key == "function" || key == "package" || key == "source_function" ||
               starts_with_any_of(key, {"function_stack", "function_/", "source_function_/", "source_function_stack"});
    });
    return found == titles.end() ? 0 : static_cast<std::size_t>(found - titles.begin());
}

bool is_vtune_header(const std::vector<std::string>& keys) {
    const auto is_vtune_only = [](const std::string& key) {
        return starts_with_any_of(key, {"cpu_time:", "hardware_event_", "clockticks", "instructions_retired",
                                        "cpi_rate", "function_(full)", "start_address"});
    };
    const auto is_cpu_time = [](const std::string& key) { return key.starts_with("cpu_time"); };
    const auto is_sign = [&](const std::string& key) { return is_vtune_only(key) || is_cpu_time(key); };
    if (keys.size() < 2 || keys[0].starts_with("war:") || std::ranges::none_of(keys, is_sign)) {
        return false;
    }
    // Many tables have a column of CPU time, so that alone counts only beside one of VTune's groupings.
    const std::string& name = keys[vtune_name_column(keys)];
    const bool is_grouping = starts_with_any_of(
        name, {"function", "source_", "package", "module", "thread", "process", "task", "core", "h/w_context"});
    return is_grouping || (!is_sign(name) && std::ranges::any_of(keys, is_vtune_only));
}

std::string_view vtune_function_name(std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) {
        return text;
    }
    constexpr std::string_view loop = "Loop at line ";
    text = text.substr(1, text.size() - 2);
    return text.substr(text.starts_with(loop) ? loop.size() : 0);
}

// One column over the rows of one function.
struct VtuneTotal {
    double sum = 0, weighted_sum = 0, weight = 0;
    std::size_t rows = 0;

    double value(bool summed) const {
        if (summed || rows == 1) {
            return sum;
        }
        return weight > 0 ? weighted_sum / weight : sum / static_cast<double>(rows);
    }
};

class VtuneReader {
  public:
    VtuneReader(TextInput& input, const ReadOptions& options)
        : table_(input, is_vtune_header, "VTune's columns, such as Function and CPU Time"),
          benchmark_(options.name.empty() ? "vtune" : options.name) {
        for (const std::string& title : table_.titles()) {
            const VtuneColumn& column = columns_.emplace_back(columns_.size() == name_ ? "" : title);
            const std::size_t index = columns_.size() - 1;
            if (column.is_inclusive() && name_ != 0) {
                throw table_.error("a top-down report needs its functions in the first column, to show their depth");
            }
            if (!column.is_text()) {
                table_.expect_numbers(index);
            }
            if (column.is_cpu_time() || column.is_instructions()) {
                (column.is_cpu_time() ? cpu_time_ : instructions_)[column.is_inclusive() ? 1 : 0] = index;
            }
        }
    }

    std::vector<Result> read() {
        for (bool first = true; table_.next_row(); first = false) {
            read_row(first && equals_ignoring_case(table_.cell(name_), "Total"));
        }
        std::ranges::copy(table_.notes(), std::back_inserter(builder_.result.notes));
        if (functions_.size() > 1) {
            drop_if_total(functions_.size() - 1);
        }
        if (functions_.size() > 2 && std::ranges::none_of(columns_, &VtuneColumn::is_inclusive)) {
            drop_if_total(0);
        }
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            add_column(i);
        }
        std::erase_if(builder_.result.series, [](const Series& series) { return series.columns.empty(); });
        return builder_.finish();
    }

  private:
    struct Function {
        std::vector<VtuneTotal> totals;
        std::size_t on_stack = 0;
    };
    using Values = std::vector<std::optional<double>>;

    void read_row(bool is_root) {
        while (!stack_.empty() && stack_.back().first >= table_.indent()) {
            --functions_[stack_.back().second].on_stack;
            stack_.pop_back();
        }
        const std::string_view name = vtune_function_name(table_.cell(name_));
        if (name.empty()) {
            throw table_.error("the row names no function");
        }
        if (equals_ignoring_case(name, "Unknown stack frame(s)")) {
            return;
        }
        Series& series = builder_.series({benchmark_, {{labels::function, std::string(name)}}});
        if (!table_.cell(module_).empty()) {
            series.details.emplace(labels::module, table_.cell(module_));
        }
        const auto index = static_cast<std::size_t>(&series - builder_.result.series.data());
        if (index == functions_.size()) {
            functions_.push_back({std::vector<VtuneTotal>(columns_.size())});
        }
        add_values(functions_[index], read_values(is_root));
        ++functions_[index].on_stack;
        stack_.emplace_back(table_.indent(), index);
    }

    Values read_values(bool is_root) {
        Values values(columns_.size());
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            columns_[i].notice_first_cell(table_.cell(i));
            const auto quantity = columns_[i].is_text() ? std::nullopt : table_.quantity(i);
            if (!quantity && !columns_[i].is_text() && !table_.cell(i).empty()) {
                values[i] = NAN; // which leaves the function's figure undefined, not just too low
            }
            if (!quantity) {
                continue;
            }
            if (table_.ends_within(i) && quantity->suffix.empty()) {
                builder_.result.notes.push_back(cut_short_note({}, "the last value has no line end"));
            }
            values[i] = columns_[i].convert(quantity->value, quantity->suffix, is_root);
            if (!values[i]) {
                throw table_.error(fmt::format("{} is not a value that fits the column {}", excerpt(table_.cell(i)),
                                               excerpt(columns_[i].title())));
            }
        }
        return values;
    }

    void add_values(Function& function, const Values& values) const {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            // A recursive call is already part of its caller's inclusive figures.
            if (values[i] && !(columns_[i].is_inclusive() && function.on_stack > 0)) {
                const double weight = weight_of(columns_[i], values);
                VtuneTotal& total = function.totals[i];
                total = {total.sum + *values[i], total.weighted_sum + *values[i] * weight, total.weight + weight,
                         total.rows + 1};
            }
        }
    }

    // CPI is weighted by instructions, which are in proportion to time over CPI; other rates by CPU time.
    double weight_of(const VtuneColumn& column, const Values& values) const {
        const std::size_t scope = column.is_inclusive() ? 1 : 0;
        const bool by_instructions = instructions_[scope] && (column.is_cpi() || !cpu_time_[scope]);
        const std::optional<std::size_t> weights = by_instructions ? instructions_[scope] : cpu_time_[scope];
        const double weight = weights ? values[*weights].value_or(0) : 0;
        const double own = values[static_cast<std::size_t>(&column - columns_.data())].value_or(0);
        return column.is_cpi() && !by_instructions && own > 0 ? weight / own : weight;
    }

    // A function may be called Total too. But the first of a report does not equal all the others in every column,
    // nor does the last outweigh them.
    bool sums_the_others(std::size_t row) const {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const VtuneTotal& own = functions_[row].totals[i];
            double others = -own.sum;
            for (const Function& function : functions_) {
                others += function.totals[i].sum;
            }
            if (columns_[i].is_summed() && !columns_[i].is_inclusive() && own.rows > 0 &&
                (own.sum < 0.99 * others || (row == 0 && own.sum > 1.01 * others))) {
                return false;
            }
        }
        return true;
    }

    void drop_if_total(std::size_t row) {
        std::vector<Series>& series = builder_.result.series;
        const std::string name = value_of(series[row].key.labels, labels::function);
        const std::string key = title_key(name);
        if ((key == "total" || key == "grand_total" || key == "sum") && sums_the_others(row)) {
            functions_.erase(functions_.begin() + static_cast<std::ptrdiff_t>(row));
            series.erase(series.begin() + static_cast<std::ptrdiff_t>(row));
            builder_.result.notes.push_back(
                {"total-row", fmt::format("the row {} is a sum of the others and is left out", excerpt(name))});
        }
    }

    void add_column(std::size_t index) {
        const auto is_zero = [&](const Function& function) { return function.totals[index].sum == 0; };
        if (std::all_of(functions_.begin(), functions_.end(), is_zero)) {
            return;
        }
        const VtuneColumn& column = columns_[index];
        if (!builder_.result.metrics.emplace(column.title(), column.info()).second) {
            throw table_.error(fmt::format("two columns have the title {}", excerpt(column.title())));
        }
        for (std::size_t i = 0; i < functions_.size(); ++i) {
            const VtuneTotal& total = functions_[i].totals[index];
            builder_.result.series[i]
                .columns.emplace_back(column.title())
                .add(total.rows > 0 ? Reading::of(total.value(column.is_summed()))
                                    : Reading::absent(Missing::not_counted));
        }
    }

    CsvTable table_;
    const std::string benchmark_;
    const std::optional<std::size_t> module_ = table_.column("Module");
    const std::size_t name_ = vtune_name_column(table_.titles());
    std::vector<VtuneColumn> columns_;
    std::array<std::optional<std::size_t>, 2> cpu_time_{}, instructions_{}; // the self and the inclusive column
    ResultBuilder builder_;
    std::vector<Function> functions_;                        // in step with the series
    std::vector<std::pair<std::size_t, std::size_t>> stack_; // the indent and function of each caller
};

} // namespace

InputFormat vtune_format() {
    return {"vtune",
            [](std::string_view line, std::string_view) { return header_delimiter(line, is_vtune_header).has_value(); },
            [](TextInput& input, const ReadOptions& options) { return VtuneReader(input, options).read(); }};
}

} // namespace pmubench
