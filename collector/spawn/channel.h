#pragma once

#include "analysis/base/descriptor.h"
#include "collector/spawn/launch.h"

namespace pmubench {

// What pmubench and its spawner say to each other. A `launch` is answered by one `finished`. In between, the spawner
// may pass on captured output, and for an observed launch it waits for `proceed` after `held` and each region mark.
struct Message {
    enum class Kind : std::uint32_t {
        launch,
        cancel,
        proceed,
        standard_output,
        standard_error,
        held,
        region_begin,
        region_end,
        finished,
    };
    Kind kind = Kind::cancel;
    std::string body;
};

// One end of the socket between them.
class Channel {
  public:
    Channel() = default;
    static std::pair<Channel, Channel> pair();

    int descriptor() const { return socket_.get(); }
    // Sending to an end that has gone does nothing; the next `receive` tells.
    void send(Message::Kind kind, std::string_view body = {}) const;
    std::optional<Message> receive() const;
    // The other end sees this even where a forked process holds a copy of the descriptor.
    void hang_up() const;

  private:
    explicit Channel(int socket) : socket_(socket) {}
    Descriptor socket_;
};

// Both ends are the same program, so values travel as they lie in memory.
std::string encode_launch(const Launch& launch);
Launch decode_launch(std::string_view body);
void append_execution(std::string& body, const Execution& execution);
std::vector<Execution> decode_executions(std::string_view body);

} // namespace pmubench
