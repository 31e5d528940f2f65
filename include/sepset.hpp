// sepset for C++17: exact inference in discrete Bayesian networks. MIT OR Apache-2.0.
//
// Each method is the C function of the same name, which sepset.h documents; docs/cpp.md has the rules.
// - A call that can fail returns a Status or a Result<T>. Only check() and value() throw.
// - Objects own their handles, can be moved, and may be destroyed in any order.
// - A call that is safe in the loop in C is safe in the loop here.

#ifndef SEPSET_HPP
#define SEPSET_HPP

#include "sepset/inference.hpp"
#include "sepset/network.hpp"
#include "sepset/time.hpp"

#endif
