#pragma once

#include <random>
#include <vector>

namespace pmubench {

// std::shuffle differs between libraries, and a saved seed must repeat its order with any of them.
template <class T> void shuffle_repeatably(std::vector<T>& items, std::mt19937_64& random) {
    for (std::size_t index = 0; index < items.size(); ++index) {
        std::swap(items[index], items[random() % (index + 1)]);
    }
}

} // namespace pmubench
