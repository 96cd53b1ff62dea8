#include "tests/support/json.h"

#include "tests/support/json_fields.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace pmubench::test {

namespace {

void collect_json_fields(const nlohmann::json& value, const std::string& path, std::set<std::string>& fields) {
    if (!value.is_structured() || path.ends_with("labels") || path == "geomean") {
        return;
    }
    for (auto item = value.begin(); item != value.end(); ++item) {
        const std::string inner = value.is_array() ? path + "[]" : path + (path.empty() ? "" : ".") + item.key();
        if (value.is_object()) {
            fields.insert(inner);
        }
        collect_json_fields(*item, inner, fields);
    }
}

} // namespace

std::set<std::string> json_fields(const std::string& report) {
    std::set<std::string> fields;
    collect_json_fields(nlohmann::json::parse(report), "", fields);
    return fields;
}

struct JsonConverter {
    static Json convert(const nlohmann::json& source) {
        Json json;
        if (source.is_boolean()) {
            json.kind_ = Json::Kind::boolean;
            json.number_ = source.get<bool>() ? 1 : 0;
        } else if (source.is_number()) {
            json.kind_ = Json::Kind::number;
            json.number_ = source.get<double>();
        } else if (source.is_string()) {
            json.kind_ = Json::Kind::string;
            json.text_ = source.get<std::string>();
        } else if (source.is_structured()) {
            json.kind_ = source.is_object() ? Json::Kind::object : Json::Kind::array;
            for (auto item = source.begin(); item != source.end(); ++item) {
                if (source.is_object()) {
                    json.keys_.push_back(item.key());
                }
                json.elements_.push_back(convert(*item));
            }
        }
        return json;
    }
};

Json Json::parse(const std::string& text) {
    const auto parsed = nlohmann::json::parse(text, nullptr, false);
    if (parsed.is_discarded()) {
        throw std::runtime_error("not JSON: '" + text + "'");
    }
    return JsonConverter::convert(parsed);
}

void Json::require(Kind kind) const {
    if (kind_ != kind) {
        throw std::runtime_error(is_null() ? "the JSON value is null" : "the JSON value has another type");
    }
}

const Json& Json::operator[](const std::string& key) const {
    if (!has(key)) {
        throw std::runtime_error("the JSON has no field '" + key + "'");
    }
    return elements_[static_cast<std::size_t>(std::find(keys_.begin(), keys_.end(), key) - keys_.begin())];
}

bool Json::has(const std::string& key) const {
    return std::find(keys_.begin(), keys_.end(), key) != keys_.end();
}

double Json::number() const {
    require(Kind::number);
    return number_;
}

bool Json::boolean() const {
    require(Kind::boolean);
    return number_ != 0;
}

const std::string& Json::text() const {
    require(Kind::string);
    return text_;
}

const Json& Json::row(const std::string& metric, const std::string& benchmark,
                      const std::map<std::string, std::string>& labels) const {
    const std::string narrowed = metric + ":u";
    for (const Json& candidate : (*this)["rows"].elements()) {
        const auto has_label = [&](const auto& label) {
            return candidate["labels"].has(label.first) && candidate["labels"][label.first].text() == label.second;
        };
        const std::string& name = candidate["metric"].text();
        if ((name == metric || (name == narrowed && !has_row(metric))) &&
            (benchmark.empty() || candidate["benchmark"].text() == benchmark) &&
            std::all_of(labels.begin(), labels.end(), has_label)) {
            return candidate;
        }
    }
    throw std::runtime_error("the report has no row for '" + metric + "' " + benchmark);
}

bool Json::has_row(const std::string& metric) const {
    const std::vector<Json>& rows = (*this)["rows"].elements();
    return std::any_of(rows.begin(), rows.end(), [&](const Json& each) { return each["metric"].text() == metric; });
}

std::size_t Json::count_notes(const std::string& code) const {
    const std::vector<Json>& notes = (*this)["notes"].elements();
    return static_cast<std::size_t>(
        std::count_if(notes.begin(), notes.end(), [&](const Json& each) { return each["code"].text() == code; }));
}

std::string Json::note(const std::string& code) const {
    for (const Json& each : (*this)["notes"].elements()) {
        if (each["code"].text() == code) {
            return each["message"].text();
        }
    }
    throw std::runtime_error("the report has no note '" + code + "'");
}

} // namespace pmubench::test
