#pragma once

#include "analysis/report/document/document.h"

#include <map>

namespace pmubench {

// Shortens names that stand together. Those that would then read alike end in the words that tell them apart.
class ShortNames {
  public:
    ShortNames(const std::vector<std::string>& names, std::size_t width);
    // Those in the cells of a table, of which `content` is a survey.
    ShortNames(const Table& table, const Table::Content& content, std::size_t width);
    // The labels of a chart's items.
    template <class Item> static ShortNames of_labels(const std::vector<Item>& items, std::size_t width) {
        std::vector<std::string> labels;
        labels.reserve(items.size());
        for (const Item& item : items) {
            labels.push_back(item.label);
        }
        return {labels, width};
    }

    // Printable, and no wider than the width.
    std::string operator()(std::string_view name) const;

  private:
    std::size_t width_;
    std::map<std::string, std::string> told_apart_;
};

} // namespace pmubench
