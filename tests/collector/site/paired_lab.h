#pragma once

#include <string>

namespace pmubench::test {

// Text that would run, or break a page, if it were taken for markup.
inline const std::string markup_bait = "</script><img src=x onerror=\"alert(1)\"><!--";

// Sixty nights of `nightly`, c0 to c59 from 2026-01-01, on the machines "amd" and "arm", which takes twice as long.
//   parse  100 ms; 10% slower from night 50, by the commit "guilty"; thirty times as slow in night 20 on amd
//   sort   200 ms; 20% faster from night 54
//   hash   300 ms; 8% slower from night 10, which was accepted in night 12
//   link   400 ms; fails from night 58 on amd
// In the nights 25 to 39, arm has another kernel and is 30% slower. c40 is annotated with `markup_bait`.
void write_paired_lab(const std::string& path);

} // namespace pmubench::test
