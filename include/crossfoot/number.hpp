// The whole number type. It is header-only, and works on the host, in kernels and at compile time.
#pragma once

#include <crossfoot/number/allocate.hpp>
#include <crossfoot/number/charconv.hpp>
#include <crossfoot/number/functions.hpp>
#include <crossfoot/number/literals.hpp>
#include <crossfoot/number/standard.hpp>

#ifdef FMT_VERSION
#include <crossfoot/number/fmt.hpp>
#endif
