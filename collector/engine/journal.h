#pragma once

#include "analysis/base/descriptor.h"
#include "analysis/model/result.h"

#include <set>

namespace pmubench {

// Finished benchmarks, saved one by one at a cost that does not grow. The file's first line is
// "pmubench-journal 1 FINGERPRINT"; each further line is a key, a tab, and a result on one line. A line that a
// crash left incomplete ends the journal.
class Journal {
  public:
    struct Entry {
        std::string key;
        Result result;
    };

    // Keeps its entries in memory only.
    Journal() = default;
    // Locks the file, takes up its first `kept` entries and discards the rest. To keep any, the fingerprint must match.
    Journal(std::string path, const std::string& fingerprint, std::size_t kept);
    static constexpr std::size_t all_entries = SIZE_MAX;

    // The entries of a journal that another process owns; none when there is no such file.
    static std::vector<Entry> read(const std::string& path, const std::string& fingerprint);

    // On the disk when this returns. Once writing has failed, as on a full disk, entries are only held.
    void record(const std::string& key, Result result);
    // Holds an entry that is safe elsewhere, or that a resumed run should repeat.
    void hold(const std::string& key, Result result);
    bool has(const std::string& key) const { return keys_.contains(key); }
    bool is_finished(const std::string& key) const { return finished_.contains(key); } // and not merely held
    bool is_empty() const { return entries_.empty(); }
    const std::string& write_failure() const { return write_failure_; }
    std::size_t resumed_series() const { return resumed_series_; }
    std::vector<Entry> take_entries() { return std::move(entries_); }
    void remove();

  private:
    void append(std::string_view line);

    std::string path_, write_failure_;
    Descriptor file_;
    std::vector<Entry> entries_;
    std::set<std::string> keys_, finished_;
    std::size_t resumed_series_ = 0;
};

// Throws unless what is about to run is what `file` was started with.
void require_same_fingerprint(const std::string& file, std::string_view saved, std::string_view current);

} // namespace pmubench
