#pragma once

#include "analysis/base/descriptor.h"
#include "tests/support/support.h"

#include <sys/types.h>

namespace pmubench::test {

// Starts Chromium without a screen or its own network traffic, with its profile in that folder.
std::vector<std::string> headless_chromium(const std::string& profile, const std::vector<std::string>& arguments);

// Chromium, driven over its debugging pipe, so that clicks, drags and keys are a user's and not a script's.
class Browser {
  public:
    struct Spot {
        double x = 0, y = 0;
    };

    Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;
    ~Browser();

    void open(const std::string& address);
    void reload();
    void emulate(int width, int height, bool phone, bool dark);

    std::string evaluate(const std::string& expression); // as text
    // The texts of all elements that match, with '|' between them.
    std::string texts(const std::string& selector);
    // Scrolls to the element. The spot lies that far across it, and half way down.
    Spot spot(const std::string& selector, double across = 0.5);

    void move(Spot to);
    void drag(Spot from, Spot to);
    void click(const std::string& selector);
    void follow(const std::string& selector); // a click that loads a page
    void touch(Spot from, Spot to);
    void press(const std::string& key);

    std::vector<std::string> problems; // exceptions, errors in the console, and dialogs
    std::vector<std::string> requests;

  private:
    Json call(const std::string& method, const std::string& parameters = "{}");
    Json receive();
    void load_by(const std::function<void()>& action);
    void mouse(const char* type, Spot at, int buttons);

    Sandbox profile_;
    Descriptor socket_;
    pid_t process_ = 0;
    std::string session_, received_;
    int calls_ = 0, loads_ = 0;
};

} // namespace pmubench::test
