#pragma once

#include "analysis/base/descriptor.h"
#include "collector/spawn/channel.h"

namespace pmubench {

// A pipe that commands print to. It serves one after the other, and holds no more than a fixed tail however much comes.
class OutputPipe {
  public:
    OutputPipe(const Channel& channel, Message::Kind kind);

    int reading_end() const { return reading_end_.get(); }
    int writing_end() const { return writing_end_.get(); }

    // For the next command. With `pass_on`, all that it prints is sent to pmubench.
    void reset(bool pass_on);
    bool read_some(); // false when there was nothing
    void read_rest();
    std::string last_lines() const;

  private:
    const Channel& channel_;
    Message::Kind kind_;
    Descriptor reading_end_, writing_end_;
    bool pass_on_ = false;
    std::string tail_;
};

} // namespace pmubench
