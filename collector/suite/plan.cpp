#include "collector/suite/plan.h"

#include "analysis/selection.h"
#include "analysis/text.h"
#include "collector/suite/suite_file.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

namespace pmubench {
namespace {

// Without a limit, one hanging benchmark would cost a suite all those after it.
constexpr double default_suite_timeout = 3600;
constexpr double build_timeout_factor = 10;

enum class TemplateKind : std::uint8_t { plain, shell };

void for_each_template(SuiteSide& side, bool by_shell, const std::function<void(std::string&, TemplateKind)>& visit) {
    Workload& workload = side.workload;
    for (std::string& word : workload.command) {
        visit(word, by_shell && &word == &workload.command.back() ? TemplateKind::shell : TemplateKind::plain);
    }
    for (std::string* script : {&side.build, &workload.setup, &workload.prepare, &workload.cleanup}) {
        visit(*script, TemplateKind::shell);
    }
    for (std::string* text :
         {&workload.directory, &workload.input, &side.input, &side.variant_directory, &side.expected_output_file}) {
        visit(*text, TemplateKind::plain);
    }
    for (auto& variable : workload.environment) {
        visit(variable.second, TemplateKind::plain);
    }
    if (side.expected_output) {
        visit(*side.expected_output, TemplateKind::plain);
    }
}

std::set<std::string> placeholders_of(const SuiteBenchmark& benchmark) {
    std::set<std::string> names;
    for (SuiteSide side : benchmark.sides) {
        for_each_template(side, false, [&](const std::string& text, TemplateKind) {
            const std::vector<std::string> found = placeholder_names(text);
            names.insert(found.begin(), found.end());
        });
    }
    return names;
}

void place_in_suite(SuiteSide& side, const std::string& suite_path) {
    Workload& workload = side.workload;
    const std::string directory = std::filesystem::path(side.variant_directory) / workload.directory;
    workload.directory = path_from_suite(suite_path, directory);
    if (!side.input.empty()) {
        workload.input = path_from_suite(suite_path, side.input);
    }
    if (!side.expected_output_file.empty()) {
        side.expected_output_file = path_from_suite(suite_path, side.expected_output_file);
    }
    if (!side.build_timeout) {
        side.build_timeout = workload.timeout ? *workload.timeout * build_timeout_factor : default_suite_timeout;
    }
    workload.timeout = workload.timeout.value_or(default_suite_timeout);
}

SuiteSide side_at_point(SuiteSide side, const Labels& point, const Suite& suite) {
    Labels values = std::exchange(side.variables, {});
    for (const auto& parameter : point) {
        values[parameter.first] = side.workload.key.labels[parameter.first] = parameter.second;
    }
    // On a command line without parameters, braces are just text.
    if (!suite.path.empty() || !values.empty()) {
        for_each_template(side, suite.by_shell, [&](std::string& text, TemplateKind kind) {
            text =
                kind == TemplateKind::shell ? fill_shell_placeholders(text, values) : fill_placeholders(text, values);
        });
    }
    if (!suite.path.empty() || (suite.named && !point.empty())) {
        side.workload.key.benchmark = fill_placeholders(side.workload.key.benchmark, point);
    }
    if (!suite.path.empty()) {
        place_in_suite(side, suite.path);
    }
    return side;
}

bool are_built_differently(const SuiteSide& a, const SuiteSide& b) {
    const auto differs = [&](const char* variable) {
        return value_of(a.workload.environment, variable) != value_of(b.workload.environment, variable);
    };
    const auto read_by_builds = {"CC", "CXX", "FC", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "FFLAGS", "LDFLAGS", "RUSTFLAGS"};
    return a.build != b.build || std::any_of(read_by_builds.begin(), read_by_builds.end(), differs);
}

class Planner {
  public:
    Planner(const Suite& suite, const PlanOptions& options)
        : suite_(suite), options_(options), includes_(options.includes.begin(), options.includes.end()) {}

    SuitePlan plan() {
        plan_.notes = suite_.notes;
        for (std::size_t i = 0; i < suite_.benchmarks.size(); ++i) {
            add_benchmark(i);
        }
        for (const SweepParameter& parameter : options_.parameters) {
            if (!used_overrides_.contains(parameter.name)) {
                throw Error(fmt::format("--parameter: no benchmark of {} uses {{{}}}", suite_.path, parameter.name));
            }
        }
        if (plan_.jobs.empty()) {
            throw Error(fmt::format("--include: no benchmark matches '{}'", join(options_.includes, "' and '")));
        }
        keep_shard();
        return std::move(plan_);
    }

  private:
    // --parameter replaces a benchmark's own values, and sweeps those that have its placeholder.
    std::vector<SweepParameter> parameters_of(const SuiteBenchmark& benchmark) {
        const std::set<std::string> used = placeholders_of(benchmark);
        std::vector<SweepParameter> parameters = benchmark.parameters;
        for (const SweepParameter& given : options_.parameters) {
            const auto own = std::find_if(parameters.begin(), parameters.end(),
                                          [&](const SweepParameter& other) { return other.name == given.name; });
            if (own != parameters.end()) {
                *own = given;
            } else if (suite_.path.empty() || used.contains(given.name)) {
                parameters.push_back(given);
            } else {
                continue;
            }
            used_overrides_.insert(given.name);
        }
        for (const SweepParameter& parameter : parameters) {
            if (!used.contains(parameter.name)) {
                plan_.notes.push_back(
                    {"unused-parameter",
                     fmt::format("nothing holds {{{}}}, so each of its values measures the same", parameter.name),
                     benchmark.sides.front().workload.key.benchmark, "", true});
            }
        }
        return parameters;
    }

    void add_benchmark(std::size_t index) {
        const SuiteBenchmark& benchmark = suite_.benchmarks[index];
        const std::vector<SweepParameter> parameters = parameters_of(benchmark);
        series_count_ += count_sweep_points(parameters) * benchmark.sides.size();
        if (series_count_ > max_sweep_points) {
            throw Error(fmt::format("benchmarks times sweep points times variants come to more than the limit of {}",
                                    max_sweep_points));
        }
        std::optional<std::size_t> group;
        for (const Labels& point : sweep_points(parameters)) {
            SuiteJob job{0, index, 0, {}, benchmark.extractions, benchmark.harness};
            for (const SuiteSide& side : benchmark.sides) {
                job.sides.push_back(side_at_point(side, point, suite_));
            }
            // The cases of a harness are not known yet.
            if (job.harness == Harness::google_benchmark || is_included(includes_, job.sides.front().workload.key)) {
                check_shared_product(job, !group);
                job.group = *(group = group ? *group : group_of(job));
                plan_.jobs.push_back(std::move(job));
            }
        }
    }

    // Machines that share a file system must not run one build at once.
    std::size_t group_of(const SuiteJob& job) {
        const SuiteSide& side = job.sides.front();
        if (side.build.empty()) {
            return groups_++;
        }
        const auto known = build_groups_.try_emplace({side.workload.directory, side.build}, groups_);
        groups_ += known.second ? 1 : 0;
        return known.first->second;
    }

    // Variants that run one command in one directory run one build: the last, or the first if `make` finds no work.
    void check_shared_product(const SuiteJob& job, bool is_first_point) {
        std::map<std::pair<std::string, std::vector<std::string>>, const SuiteSide*> owners;
        bool is_doubtful = false;
        for (const SuiteSide& side : job.sides) {
            const Workload& workload = side.workload;
            const SuiteSide& owner = *owners.try_emplace({workload.directory, workload.command}, &side).first->second;
            if (!side.build.empty() && are_built_differently(owner, side)) {
                throw Error(fmt::format("{}: the variants of {} are built differently but run the same command in the "
                                        "same directory, so all would run the last build; give each variant its own "
                                        "'directory', or put a variable in the program's name",
                                        suite_.path, job.title()));
            }
            is_doubtful |= !side.build.empty() && owner.workload.environment != workload.environment;
        }
        if (is_doubtful && is_first_point) {
            plan_.notes.push_back({"shared-build",
                                   "the variants share one directory and so one build; if their 'env' is meant to "
                                   "change the build, give each its own 'directory'",
                                   job.sides.front().workload.key.benchmark});
        }
    }

    void keep_shard() {
        plan_.whole_count = plan_.jobs.size();
        std::erase_if(plan_.jobs, [&](const SuiteJob& job) { return !options_.shard.holds(job); });
        for (std::size_t i = 0; i < plan_.jobs.size(); ++i) {
            plan_.jobs[i].number = i;
            plan_.jobs[i].group /= options_.shard.count;
        }
        if (plan_.jobs.empty()) {
            plan_.notes.push_back({"empty-shard", fmt::format("shard {} holds no benchmark: there are only {} to split",
                                                              options_.shard.index + 1, groups_)});
        }
    }

    const Suite& suite_;
    const PlanOptions& options_;
    std::vector<Pattern> includes_;
    SuitePlan plan_;
    std::set<std::string> used_overrides_;
    std::map<std::pair<std::string, std::string>, std::size_t> build_groups_;
    std::size_t groups_ = 0, series_count_ = 0;
};

} // namespace

std::string SuiteJob::title() const {
    SeriesKey key = sides.front().workload.key;
    key.labels.erase(labels::variant);
    return key.title();
}

Shard Shard::parse(const std::string& text) {
    const std::vector<std::string_view> parts = split(text, '/');
    const double index = parts.size() == 2 ? parse_number(parts[0]).value_or(0) : 0;
    const double count = parts.size() == 2 ? parse_number(parts[1]).value_or(0) : 0;
    if (index < 1 || index > count || count > max_sweep_points || index != std::floor(index) ||
        count != std::floor(count)) {
        throw Error(fmt::format("'{}' is not of the form I/N, with I from 1 to N", text));
    }
    return {static_cast<std::size_t>(index) - 1, static_cast<std::size_t>(count)};
}

SuitePlan plan_suite(const Suite& suite, const PlanOptions& options) {
    return Planner(suite, options).plan();
}

} // namespace pmubench
