// The text that go test -bench prints, as https://go.dev/design/14313-benchmark-format defines it.
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

constexpr std::string_view go_name_prefix = "Benchmark";

bool is_go_benchmark_name(std::string_view word) {
    const std::string_view name = word.substr(std::min(go_name_prefix.size(), word.size()));
    return word.starts_with(go_name_prefix) && (name.empty() || name[0] < 'a' || name[0] > 'z') && !word.ends_with(':');
}

std::optional<Reading> parse_go_value(std::string_view text) {
    if (text == "NaN" || text == "+Inf" || text == "-Inf") {
        return Reading::absent(Missing::undefined);
    }
    const auto number = parse_number(text);
    return number ? std::optional(Reading::of(*number)) : std::nullopt;
}

// An iteration count, a value and a unit.
bool starts_with_go_measurement(std::string_view text) {
    return is_digits(take_word(text)) && parse_go_value(take_word(text)) && !take_word(text).empty();
}

bool is_go_benchmark_line(std::string_view line, std::string_view) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    return first == "goos:" || (is_go_benchmark_name(first) && starts_with_go_measurement(rest)) ||
           line.starts_with("--- FAIL: Benchmark");
}

class GoBenchmarkReader {
  public:
    explicit GoBenchmarkReader(TextInput& input) : input_(input) {}

    std::vector<Result> read() {
        for (std::string_view line; input_.next_line(line);) {
            read_line(line);
        }
        keep_only_telling_labels();
        return builder_.finish();
    }

  private:
    void read_line(std::string_view line) {
        constexpr std::string_view failure = "--- FAIL: ";
        std::string_view rest = line;
        const std::string_view first = take_word(rest);
        if (const std::size_t at = line.find(failure); at != std::string_view::npos) {
            rest = line.substr(at + failure.size());
            read_failure(take_word(rest), first);
        } else if (is_go_benchmark_name(first)) {
            pending_name_ = first;
            if (std::string_view words = rest; is_digits(take_word(words))) {
                read_measurement(rest);
            } else if (trim(rest).ends_with("/op")) {
                throw input_.error("the benchmark's name is not followed by its number of iterations");
            }
        } else if (!pending_name_.empty() && line.find("/op") != std::string_view::npos &&
                   starts_with_go_measurement(line)) {
            read_measurement(line); // the benchmark printed something after its name
        } else if (first == "Unit") {
            read_unit(rest);
        } else if (first.ends_with(':') && line[0] >= 'a' && line[0] <= 'z' && first == lower_case(first)) {
            read_setting(parameter_label(first.substr(0, first.size() - 1)), trim(rest));
        }
    }

    void read_setting(std::string_view key, std::string_view value) {
        constexpr std::size_t most_settings = 64; // beyond this they are some program's output
        if (value.empty()) {
            settings_.erase(std::string(key));
        } else if (settings_.size() < most_settings || settings_.contains(key)) {
            settings_[std::string(key)] = value.substr(0, 256);
        }
    }

    static std::string metric_of(std::string_view unit) {
        return unit == "ns/op" || unit == "sec/op" ? metrics::wall_time : std::string(unit);
    }

    MetricInfo& info_of(std::string_view unit) {
        const std::string metric = metric_of(unit);
        const auto [entry, added] = builder_.result.metrics.try_emplace(metric);
        if (added) {
            const bool is_known = metric != unit || unit == "allocs/op";
            entry->second = harness_figure(metric, is_known ? "" : unit == "B/op" ? units::bytes : unit);
        }
        return entry->second;
    }

    // "Unit text-bytes assume=exact better=lower"
    void read_unit(std::string_view rest) {
        const std::string_view unit = take_word(rest);
        for (std::string_view word; !(word = take_word(rest)).empty();) {
            if (word == "assume=exact") {
                info_of(unit).exact = true;
            } else if (word == "better=higher" || word == "better=lower") {
                info_of(unit).better = word == "better=higher" ? Better::higher : Better::lower;
                info_of(unit).direction_assumed = false;
            }
        }
    }

    Series& series_of(std::string_view name) {
        name.remove_prefix(name == go_name_prefix ? 0 : go_name_prefix.size());
        SeriesKey key{std::string(name), settings_};
        if (const std::size_t dash = name.rfind('-');
            dash != std::string_view::npos && dash > 0 && is_digits(name.substr(dash + 1))) {
            key.benchmark.resize(dash);
            key.labels["procs"] = last_procs_ = name.substr(dash + 1);
        }
        return builder_.series(key);
    }

    void read_measurement(std::string_view rest) {
        take_word(rest);
        RunReadings readings;
        do {
            const std::string_view text = take_word(rest);
            const std::string_view unit = take_word(rest);
            auto reading = parse_go_value(text);
            if (!reading || unit.empty() || parse_number(unit)) {
                throw input_.error(fmt::format("expected a value and its unit, but found {}", excerpt(text)));
            }
            reading->raw /= unit == "ns/op" ? 1e9 : 1;
            info_of(unit);
            readings.emplace_back(metric_of(unit), *reading);
        } while (!trim(rest).empty());
        builder_.add_run(series_of(std::exchange(pending_name_, "")), readings);
    }

    // A failure in the first iteration is reported without the -procs ending.
    void read_failure(std::string_view name, std::string_view first_word) {
        if (!is_go_benchmark_name(name)) {
            return;
        }
        std::string full(is_go_benchmark_name(first_word) ? first_word : name);
        if (!last_procs_.empty() && !is_digits(std::string_view(full).substr(full.rfind('-') + 1))) {
            full += '-' + last_procs_;
        }
        builder_.add_failed_run(series_of(full), "failed");
        pending_name_.clear();
    }

    // A setting stays a label only if it tells benchmarks of one name apart; else it describes the whole file.
    void keep_only_telling_labels() {
        std::set<std::string, std::less<>> telling = {"pkg", "procs"};
        std::map<std::array<std::string, 3>, const Labels*> first_of_name;
        for (const Series& series : builder_.result.series) {
            const Labels& own = series.key.labels;
            const Labels& first =
                *first_of_name.insert({{series.key.benchmark, value_of(own, "pkg"), value_of(own, "procs")}, &own})
                     .first->second;
            std::vector<Labels::value_type> differences;
            std::set_symmetric_difference(own.begin(), own.end(), first.begin(), first.end(),
                                          std::back_inserter(differences));
            for (const auto& difference : differences) {
                telling.insert(difference.first);
            }
        }
        Context& context = builder_.result.context;
        for (Series& series : builder_.result.series) {
            std::erase_if(series.key.labels, [&](const auto& label) {
                const bool describes_file = !telling.contains(label.first);
                if (describes_file) {
                    context.details.insert(label);
                }
                return describes_file;
            });
        }
        context.machine = context.cpu = value_of(context.details, "cpu");
        context.commit = value_of(context.details, "commit");
    }

    TextInput& input_;
    ResultBuilder builder_;
    Labels settings_;
    std::string pending_name_, last_procs_;
};

} // namespace

InputFormat go_format() {
    return {sources::go, is_go_benchmark_line,
            [](TextInput& input, const ReadOptions&) { return GoBenchmarkReader(input).read(); }};
}

} // namespace pmubench
