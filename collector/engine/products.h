#pragma once

#include "collector/suite/suite.h"

namespace pmubench {

// The program and the other files that a side's command names, as they are at one moment.
class Products {
  public:
    Products() = default;
    explicit Products(const SuiteSide& side);

    // The name of one whose content is no longer the same; empty when there is none.
    std::string changed_file(const Products& later) const;
    // Whether a build has written them again: at least one, and every program that is named by a relative path.
    bool were_rebuilt(const Products& later) const;

  private:
    struct File {
        std::string digest;
        std::pair<std::int64_t, std::int64_t> change_time;
        bool is_own_program = false;
    };
    void add(const std::string& name, const std::string& path);

    std::map<std::string, File> files_;
};

} // namespace pmubench
