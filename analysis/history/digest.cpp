#include "analysis/history/digest.h"

#include "analysis/model/functions.h"

#include <bit>

namespace pmubench {
namespace {

// Each word goes through the finalizer of SplitMix64.
class Digest {
  public:
    void add_word(std::uint64_t word) {
        state_ = (state_ ^ word) + 0x9e3779b97f4a7c15;
        state_ = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
        state_ = (state_ ^ (state_ >> 27)) * 0x94d049bb133111eb;
        state_ ^= state_ >> 31;
    }
    void add_number(double number) { add_word(std::bit_cast<std::uint64_t>(number + 0.0)); } // -0 becomes 0
    void add_text(std::string_view text) {
        add_word(text.size());
        for (const char byte : text) {
            add_word(static_cast<unsigned char>(byte));
        }
    }
    std::uint64_t value() const { return state_; }

  private:
    std::uint64_t state_ = 0;
};

std::uint64_t column_digest(Digest digest, const Column& column) {
    digest.add_text(column.metric);
    if (column.reported) {
        digest.add_number(column.reported->mean);
        digest.add_number(column.reported->stddev.value_or(-1));
    }
    for (std::size_t run = 0; run < column.size(); ++run) {
        const Reading reading = column[run];
        digest.add_number(reading.raw);
        digest.add_word(reading.enabled_ns);
        digest.add_word(reading.running_ns);
        digest.add_word(reading.present() ? 1 : 0);
    }
    return digest.value();
}

} // namespace

std::int64_t digest_of(const Result& result) {
    std::uint64_t columns = 0;
    for (const Series& series : FlatSeries(result)) {
        Digest key;
        key.add_text(series.key.benchmark);
        for (const auto& [name, value] : series.key.labels) {
            key.add_text(name);
            key.add_text(value);
        }
        for (const Column& column : series.columns) {
            columns += column_digest(key, column);
        }
    }
    return std::bit_cast<std::int64_t>(columns);
}

} // namespace pmubench
