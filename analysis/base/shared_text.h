#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <compare>
#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>

namespace pmubench {

// A text that a million rows may repeat, such as the name of a metric. It takes a pointer's room and reads like a
// constant string. Each distinct text is kept once, until the process ends.
class SharedText {
  public:
    SharedText() = default;
    SharedText(const char* text) : SharedText(std::string_view(text)) {}
    SharedText(const std::string& text) : SharedText(std::string_view(text)) {}
    explicit SharedText(std::string_view text);
    template <std::same_as<std::string_view> View> SharedText& operator=(View text) {
        *this = SharedText(text);
        return *this;
    }
    SharedText& operator+=(std::string_view more) { return *this = str() + std::string(more); }

    const std::string& str() const { return text_ != nullptr ? *text_ : nothing(); }
    operator const std::string&() const { return str(); }
    operator std::string_view() const { return str(); }

    bool empty() const { return text_ == nullptr; }
    void clear() { text_ = nullptr; }
    std::size_t size() const { return str().size(); }
    const char* c_str() const { return str().c_str(); }
    bool starts_with(const auto& start) const { return str().starts_with(start); }
    bool ends_with(const auto& end) const { return str().ends_with(end); }
    std::size_t find(const auto& part, std::size_t from = 0) const { return str().find(part, from); }
    std::string substr(std::size_t from, std::size_t count = std::string::npos) const {
        return str().substr(from, count);
    }

    bool operator==(const SharedText&) const = default;
    std::strong_ordering operator<=>(const SharedText& other) const { return str() <=> other.str(); }
    template <std::convertible_to<std::string_view> Text> bool operator==(const Text& other) const {
        return std::string_view(str()) == std::string_view(other);
    }
    template <std::convertible_to<std::string_view> Text> std::strong_ordering operator<=>(const Text& other) const {
        return std::string_view(str()) <=> std::string_view(other);
    }

    friend std::string operator+(const SharedText& text, const auto& more) { return text.str() + more; }
    template <class Start>
        requires(!std::same_as<Start, SharedText>)
    friend std::string operator+(const Start& start, const SharedText& text) {
        return start + text.str();
    }
    friend std::ostream& operator<<(std::ostream& out, const SharedText& text);

  private:
    static const std::string& nothing();

    const std::string* text_ = nullptr;
};

} // namespace pmubench

// Takes no width or precision: fmt's own formatter of strings needs its heavy header.
template <> struct fmt::formatter<pmubench::SharedText> {
    static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
    static auto format(const pmubench::SharedText& text, fmt::format_context& context) {
        return std::copy(text.str().begin(), text.str().end(), context.out());
    }
};

// Each converts to the other, so the algorithms of ranges must be told which to compare them as.
template <> struct std::common_type<pmubench::SharedText, std::string> : std::type_identity<std::string> {};
template <> struct std::common_type<std::string, pmubench::SharedText> : std::type_identity<std::string> {};
