#include "analysis/base/toml.h"

#include "analysis/base/file.h"
#include "analysis/base/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <toml++/toml.h>

namespace pmubench {
namespace {

constexpr std::size_t toml_size_limit = std::size_t{16} << 20;
constexpr std::size_t toml_depth_limit = 32;

// The position of the last quote of the string that starts at `start`.
std::size_t end_of_toml_string(std::string_view content, std::size_t start) {
    const char quote = content[start];
    const std::string triple(3, quote);
    const std::string closer = content.substr(start).starts_with(triple) ? triple : std::string(1, quote);
    std::size_t at = start + closer.size();
    while (at < content.size() && !content.substr(at).starts_with(closer)) {
        at += quote == '"' && content[at] == '\\' ? 2 : 1;
    }
    return std::min(content.find_first_not_of(quote, at), content.size()) - 1;
}

// toml++ limits the nesting of brackets but not of dotted keys, which can overflow its stack.
void refuse_long_dotted_keys(std::string_view content, const std::string& file) {
    std::size_t dots = 0;
    for (std::size_t at = 0; at < content.size(); ++at) {
        const char c = content[at];
        if (c == '"' || c == '\'') {
            at = end_of_toml_string(content, at);
        } else if (c == '#') {
            at = std::min(content.find('\n', at), content.size()) - 1;
        } else if (c == '\n' || c == ',' || c == '=') {
            dots = 0;
        } else if (c == '.' && ++dots > toml_depth_limit) {
            const std::string_view before = content.substr(0, at);
            throw Error::at(file, 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n')),
                            fmt::format("nested more than {} levels deep", toml_depth_limit));
        }
    }
}

} // namespace

struct TomlConverter {
    std::shared_ptr<const std::string> file;

    TomlValue convert(const toml::node& node, std::string_view key, std::size_t depth) const {
        TomlValue value;
        value.file_ = file;
        value.line_ = std::max<std::size_t>(node.source().begin.line, 1);
        value.key_ = key;
        if (depth > toml_depth_limit) {
            throw value.error(fmt::format("nested more than {} levels deep", toml_depth_limit));
        }
        if (const auto* table = node.as_table()) {
            add_members(value, *table, depth);
        } else if (const auto* array = node.as_array()) {
            value.kind_ = TomlValue::Kind::array;
            for (const toml::node& element : *array) {
                value.children_.push_back(convert(element, key, depth + 1));
            }
        } else {
            set_scalar(value, node);
        }
        return value;
    }

    // toml++ keeps keys in alphabetical order.
    void add_members(TomlValue& value, const toml::table& table, std::size_t depth) const {
        std::vector<std::pair<const toml::key*, const toml::node*>> members;
        for (const auto& member : table) {
            members.emplace_back(&member.first, &member.second);
        }
        std::sort(members.begin(), members.end(),
                  [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
        for (const auto& member : members) {
            value.children_.push_back(convert(*member.second, member.first->str(), depth + 1));
        }
    }

    static void set_scalar(TomlValue& value, const toml::node& node) {
        if (const auto* text = node.as_string()) {
            value.kind_ = TomlValue::Kind::text;
            value.text_ = text->get();
        } else if (const auto* integer = node.as_integer()) {
            value.kind_ = TomlValue::Kind::integer;
            value.integer_ = integer->get();
        } else if (const auto* real = node.as_floating_point()) {
            value.kind_ = TomlValue::Kind::real;
            value.real_ = real->get();
        } else if (const auto* boolean = node.as_boolean()) {
            value.kind_ = TomlValue::Kind::boolean;
            value.integer_ = boolean->get() ? 1 : 0;
        } else {
            value.kind_ = TomlValue::Kind::date;
        }
    }
};

TomlValue TomlValue::parse(std::string_view content, const std::string& file) {
    refuse_long_dotted_keys(content, file);
    try {
        return TomlConverter{std::make_shared<const std::string>(file)}.convert(toml::parse(content), "", 0);
    } catch (const toml::parse_error& error) {
        throw Error::at(file, error.source().begin.line, error.description());
    }
}

TomlValue TomlValue::read(const std::string& path) {
    return parse(read_file(path, toml_size_limit), path);
}

Error TomlValue::error(std::string_view cause) const {
    return Error::at(*file_, line_, cause);
}

void TomlValue::require(Kind kind, std::string_view description) const {
    if (kind_ != kind) {
        throw error(fmt::format("'{}' needs {}", key_, description));
    }
}

const std::string& TomlValue::text() const {
    require(Kind::text, "text in quotes");
    return text_;
}

std::int64_t TomlValue::integer() const {
    require(Kind::integer, "a whole number");
    return integer_;
}

double TomlValue::number() const {
    if (kind_ == Kind::integer) {
        return static_cast<double>(integer_);
    }
    require(Kind::real, "a number");
    return real_;
}

bool TomlValue::boolean() const {
    require(Kind::boolean, "true or false");
    return integer_ != 0;
}

std::string TomlValue::spelling() const {
    switch (kind_) {
    case Kind::integer: return std::to_string(integer_);
    case Kind::real: return fmt::format("{}", real_);
    case Kind::boolean: return boolean() ? "true" : "false";
    default: require(Kind::text, "text, a number, true or false"); return text_;
    }
}

std::vector<std::string> TomlValue::texts() const {
    std::vector<std::string> items;
    for (const TomlValue& element : elements()) {
        items.push_back(element.text());
    }
    return items;
}

const std::vector<TomlValue>& TomlValue::elements() const {
    require(Kind::array, "a list");
    return children_;
}

const std::vector<TomlValue>& TomlValue::members() const {
    require(Kind::table, "a table");
    return children_;
}

const TomlValue* TomlValue::find(std::string_view key) const {
    for (const TomlValue& member : members()) {
        if (member.key_ == key) {
            return &member;
        }
    }
    return nullptr;
}

const TomlValue& TomlValue::at(std::string_view key) const {
    const TomlValue* member = find(key);
    if (member == nullptr) {
        throw error(fmt::format("the key '{}' is missing", key));
    }
    return *member;
}

const std::vector<TomlValue>& TomlValue::tables(std::string_view key) const {
    static const std::vector<TomlValue> none;
    const TomlValue* member = find(key);
    if (member == nullptr) {
        return none;
    }
    member->require(Kind::array, fmt::format("a list of tables, each under a heading such as [[{}{}]]",
                                             key_.empty() ? "" : key_ + '.', key));
    return member->children_;
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
    for (const TomlValue& member : members()) {
        if (std::find(keys.begin(), keys.end(), member.key_) == keys.end()) {
            throw member.error(fmt::format("unknown key '{}'{}", member.key_, suggestion(member.key_, keys)));
        }
    }
}

} // namespace pmubench
