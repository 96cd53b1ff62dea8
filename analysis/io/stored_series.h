#pragma once

#include "analysis/base/json_reader.h"
#include "analysis/model/result.h"

namespace pmubench {

// Reads the series of one result file. Keeps its buffers from one column to the next.
class StoredSeriesReader {
  public:
    Series read(const JsonValue& object);
    // The metrics' descriptions may come after the columns, so this waits for the end of the document.
    void check_against_descriptions(const Result& result, const JsonValue& document) const;

  private:
    Column read_column(const JsonValue& object);
    void read_field(Column& column, std::string_view key, const JsonValue& value);
    Reading read_reading(const JsonValue& entry);

    struct Content {
        bool numbers = false, states = false;
    };
    std::vector<Reading> readings_;
    std::vector<std::uint64_t> enabled_, running_, other_set_;
    bool has_numbers_ = false, has_states_ = false;
    std::map<std::string, Content> contents_;
};

} // namespace pmubench
