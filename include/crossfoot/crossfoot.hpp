// Everything that plain C++ can use.
#pragma once

#include <crossfoot/accumulator/accumulator.hpp>
#include <crossfoot/accumulator/bytes.hpp>
#include <crossfoot/accumulator/lanes.hpp>
#include <crossfoot/accumulator/moments.hpp>
#include <crossfoot/accumulator/product_sum.hpp>
#include <crossfoot/algorithm/elementwise.hpp>
#include <crossfoot/algorithm/group_by.hpp>
#include <crossfoot/algorithm/matmul.hpp>
#include <crossfoot/algorithm/matrix.hpp>
#include <crossfoot/algorithm/matrix_view.hpp>
#include <crossfoot/algorithm/missing.hpp>
#include <crossfoot/algorithm/paired.hpp>
#include <crossfoot/algorithm/quantile.hpp>
#include <crossfoot/algorithm/rolling.hpp>
#include <crossfoot/algorithm/scan.hpp>
#include <crossfoot/algorithm/segments.hpp>
#include <crossfoot/algorithm/sum.hpp>
#include <crossfoot/algorithm/summarize.hpp>
#include <crossfoot/number.hpp>
