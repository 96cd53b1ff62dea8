#pragma once

#include "analysis/base/toml.h"
#include "analysis/model/note.h"
#include "collector/cli/options/command.h"

#include <map>

namespace pmubench {

// Applies a suite's [defaults] through a command's own options. The command line wins.
class SuiteDefaults {
  public:
    // From now on, remembers what the command line gives to these options.
    void watch(Options& options);
    bool was_given(const std::string& long_name) const { return given_.contains(long_name); }
    const std::map<std::string, std::vector<std::string>>& given() const { return given_; }
    const Options& options() const { return options_; }

    // Returns notes on the values that others replace.
    std::vector<Note> apply(const TomlValue& table, const std::string& suite_path) const;

  private:
    void apply(const Option& option, const TomlValue& entry, const std::string& suite_path) const;

    Options options_;
    std::map<std::string, std::vector<std::string>> given_;
};

} // namespace pmubench
