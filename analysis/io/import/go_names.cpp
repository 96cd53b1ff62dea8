#include "analysis/io/import/go_names.h"

#include "analysis/base/text_input.h"

namespace pmubench {
namespace {

std::string go_name_ending(const std::string& name) {
    const std::size_t dash = name.rfind('-');
    return dash != std::string::npos && dash > 0 && is_digits(name.substr(dash + 1)) ? name.substr(dash + 1) : "";
}

std::string go_name_stem(const std::string& name) {
    return name.substr(0, name.rfind('-'));
}

// A function's name holds no dash, so only these can end with a number of their own.
bool is_go_sub_benchmark(const std::string& name) {
    return name.find('/') != std::string::npos;
}

} // namespace

// Whether the name, just as it stands, must be that of a run on one CPU.
bool GoNames::is_own_name(const std::string& name) const {
    const std::string ending = go_name_ending(name);
    return ending.empty() ||
           (is_go_sub_benchmark(name) && (ending == "1" || ending[0] == '0' || stems_.contains(name)));
}

void GoNames::settle() {
    for (const std::string& name : names_) {
        if (!go_name_ending(name).empty()) {
            stems_.insert(go_name_stem(name));
        }
    }
    for (const std::string& name : names_) {
        if (is_own_name(name)) {
            has_one_cpu_ = true;
            continue;
        }
        usual_procs_ = go_name_ending(name);
        if (!is_go_sub_benchmark(name) || names_.contains(go_name_stem(name))) {
            procs_.insert(usual_procs_);
        }
    }
}

void GoNames::split(SeriesKey& key) const {
    const std::string ending = go_name_ending(key.benchmark);
    if (!is_own_name(key.benchmark) && (!has_one_cpu_ || procs_.contains(ending))) {
        key.benchmark = go_name_stem(key.benchmark);
        key.labels["procs"] = ending;
    }
}

void GoNames::split_failed(SeriesKey& key) const {
    const std::string ending = go_name_ending(key.benchmark);
    const bool has_procs =
        !ending.empty() && (ending == usual_procs_ || procs_.contains(ending) || !is_go_sub_benchmark(key.benchmark));
    if (has_procs || has_one_cpu_ || usual_procs_.empty() || names_.contains(key.benchmark)) {
        split(key);
    } else {
        key.labels["procs"] = usual_procs_;
    }
}

} // namespace pmubench
