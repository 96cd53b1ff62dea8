#pragma once

#include <memory>
#include <optional>

namespace pmubench {

// An optional value that takes only a pointer's room while it is absent, for what is large and rare.
template <class T> class Boxed {
  public:
    Boxed() = default;
    Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
    Boxed(Boxed&&) noexcept = default;
    Boxed& operator=(Boxed other) noexcept {
        value_ = std::move(other.value_);
        return *this;
    }
    Boxed& operator=(const T& value) {
        value_ = std::make_unique<T>(value);
        return *this;
    }
    ~Boxed() = default;

    bool has_value() const { return value_ != nullptr; }
    explicit operator bool() const { return has_value(); }
    const T& value() const { return has_value() ? *value_ : throw std::bad_optional_access(); }
    T& operator*() { return *value_; }
    const T& operator*() const { return *value_; }
    T* operator->() { return value_.get(); }
    const T* operator->() const { return value_.get(); }

    bool operator==(const Boxed& other) const { return other ? *this == *other : !has_value(); }
    bool operator==(const T& value) const { return has_value() && *value_ == value; }

  private:
    std::unique_ptr<T> value_;
};

} // namespace pmubench
