#include "analysis/base/descriptor.h"

#include <unistd.h>

namespace pmubench {

void Descriptor::close() {
    if (number_ >= 0) {
        ::close(std::exchange(number_, -1));
    }
}

} // namespace pmubench
