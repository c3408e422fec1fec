// Each test compiles this file with one wrong expression as MISUSE.
#include <crossfoot/number.hpp>

using namespace crossfoot;
using money = decimal<2>;

void misuse(money& price, decimal<6> rate, binary_fixed<8> bits, double real, rounding mode) {
  MISUSE;
}
