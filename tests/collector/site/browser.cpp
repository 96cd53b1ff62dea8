#include "tests/collector/site/browser.h"

#include "analysis/base/error.h"
#include "analysis/base/json_writer.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pmubench::test {
namespace {

std::string script_literal(std::string_view text) {
    std::ostringstream out;
    JsonWriter(out, 0).begin_array().value(text).end();
    return out.str().substr(1, out.str().rfind(']') - 1);
}

} // namespace

std::vector<std::string> headless_chromium(const std::string& profile, const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--user-data-dir=" + profile};
    if (geteuid() == 0) {
        command.emplace_back("--no-sandbox");
    }
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

Browser::Browser() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error::from_errno("socketpair");
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor first(ends[1]);
    const Descriptor theirs(fcntl(first.get(), F_DUPFD_CLOEXEC, 10));
    std::vector<std::string> command = headless_chromium(
        profile_.path("profile"), {"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"});
    std::vector<char*> words;
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    const std::string log = profile_.path("log");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), 3);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), 4);
    const int failure = posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        throw Error("cannot start chromium");
    }
    const std::string target = call("Target.createTarget", R"({"url": "about:blank"})")["targetId"].text();
    session_ =
        call("Target.attachToTarget", fmt::format(R"({{"targetId": "{}", "flatten": true}})", target))["sessionId"]
            .text();
    for (const char* domain : {"Page", "Runtime", "Log", "Network"}) {
        call(fmt::format("{}.enable", domain));
    }
    call("Emulation.setFocusEmulationEnabled", R"({"enabled": true})");
}

Browser::~Browser() {
    kill(process_, SIGTERM);
    socket_.close();
    waitpid(process_, nullptr, 0);
}

Json Browser::receive() {
    constexpr int patience_ms = 120'000;
    while (received_.find('\0') == std::string::npos) {
        std::array<char, 1 << 16> block{};
        pollfd waiting{socket_.get(), POLLIN, 0};
        const ssize_t got = poll(&waiting, 1, patience_ms) > 0 ? read(socket_.get(), block.data(), block.size()) : 0;
        if (got <= 0) {
            throw Error("chromium does not answer: " + profile_.read("log"));
        }
        received_.append(block.data(), static_cast<std::size_t>(got));
    }
    const std::string text = received_.substr(0, received_.find('\0'));
    received_.erase(0, text.size() + 1);
    Json message = Json::parse(text);
    const std::string event = message.has("method") ? message["method"].text() : "";
    if (event == "Page.loadEventFired") {
        ++loads_;
    } else if (event == "Network.requestWillBeSent") {
        requests.push_back(message["params"]["request"]["url"].text());
    } else if (message.has("error") || event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
               event == "Page.javascriptDialogOpening" ||
               (event == "Log.entryAdded" && message["params"]["entry"]["level"].text() == "error")) {
        problems.push_back(text);
    }
    return message;
}

Json Browser::call(const std::string& method, const std::string& parameters) {
    const std::string request =
        fmt::format(R"({{"id": {}, "method": "{}", "params": {}{}}})", ++calls_, method, parameters,
                    session_.empty() ? "" : fmt::format(R"(, "sessionId": "{}")", session_));
    send(socket_.get(), request.c_str(), request.size() + 1, MSG_NOSIGNAL);
    for (;;) {
        const Json message = receive();
        if (message.has("id") && message["id"].number() == calls_) {
            return message.has("result") ? message["result"] : throw Error(problems.back());
        }
    }
}

void Browser::load_by(const std::function<void()>& action) {
    const int before = loads_;
    action();
    while (loads_ == before) {
        receive();
    }
}

void Browser::open(const std::string& address) {
    load_by([&] { call("Page.navigate", fmt::format(R"({{"url": {}}})", script_literal(address))); });
}

void Browser::reload() {
    load_by([&] { call("Page.reload"); });
}

void Browser::emulate(int width, int height, bool phone, bool dark) {
    call("Emulation.setDeviceMetricsOverride",
         fmt::format(R"({{"width": {}, "height": {}, "deviceScaleFactor": 1, "mobile": {}}})", width, height, phone));
    call("Emulation.setTouchEmulationEnabled", fmt::format(R"({{"enabled": {}}})", phone));
    call(
        "Emulation.setEmulatedMedia",
        fmt::format(R"({{"features": [{{"name": "prefers-color-scheme", "value": "{}"}}]}})", dark ? "dark" : "light"));
}

std::string Browser::evaluate(const std::string& expression) {
    const Json answer =
        call("Runtime.evaluate", fmt::format(R"({{"expression": {}}})", script_literal("String(" + expression + ")")));
    return answer["result"][answer.has("exceptionDetails") ? "description" : "value"].text();
}

std::string Browser::texts(const std::string& selector) {
    return evaluate(fmt::format("[...document.querySelectorAll({})].map(found => found.textContent).join('|')",
                                script_literal(selector)));
}

Browser::Spot Browser::spot(const std::string& selector, double across) {
    const std::string found = fmt::format("document.querySelector({})", script_literal(selector));
    evaluate(found + ".scrollIntoView({block: 'nearest'})");
    const std::string answer = evaluate(fmt::format(
        "(box => [box.left + {} * box.width, box.top + box.height / 2].join(' '))({}.getBoundingClientRect())", across,
        found));
    Spot at;
    if (!(std::istringstream(answer) >> at.x >> at.y)) {
        throw Error(selector + ": " + answer);
    }
    return at;
}

void Browser::mouse(const char* type, Spot at, int buttons) {
    const bool hovers = std::string_view(type) == "mouseMoved" && buttons == 0;
    call("Input.dispatchMouseEvent",
         fmt::format(R"({{"type": "{}", "x": {}, "y": {}, "button": "{}", "buttons": {}, "clickCount": 1}})", type,
                     at.x, at.y, hovers ? "none" : "left", buttons));
}

void Browser::move(Spot to) {
    mouse("mouseMoved", to, 0);
}

void Browser::drag(Spot from, Spot to) {
    mouse("mousePressed", from, 1);
    mouse("mouseMoved", to, 1);
    mouse("mouseReleased", to, 0);
}

void Browser::click(const std::string& selector) {
    const Spot at = spot(selector);
    drag(at, at);
}

void Browser::follow(const std::string& selector) {
    load_by([&] { click(selector); });
}

void Browser::touch(Spot from, Spot to) {
    for (const auto& [type, at] : {std::pair("touchStart", from), std::pair("touchMove", to)}) {
        call("Input.dispatchTouchEvent",
             fmt::format(R"({{"type": "{}", "touchPoints": [{{"x": {}, "y": {}}}]}})", type, at.x, at.y));
    }
    call("Input.dispatchTouchEvent", R"({"type": "touchEnd", "touchPoints": []})");
}

void Browser::press(const std::string& key) {
    const std::string text = script_literal(key == "Enter" ? "\r" : key.size() == 1 ? key : "");
    for (const char* type : {"keyDown", "keyUp"}) {
        call("Input.dispatchKeyEvent",
             fmt::format(R"({{"type": "{}", "key": {}, "text": {}}})", type, script_literal(key), text));
    }
}

} // namespace pmubench::test
