#pragma once

namespace pmubench {

// From now on SIGINT, SIGTERM and SIGHUP end the running command and are remembered, instead of ending pmubench.
// Starting any process does this.
void catch_interrupts();

// Whether one of them has asked us to save and stop.
bool interrupted();

// How many have come, so that a clean-up can run after the first and still be stopped by the next.
int interrupt_count();
void record_interrupt();
// An eventfd that each of them signals, for poll.
int interrupt_descriptor();

} // namespace pmubench
