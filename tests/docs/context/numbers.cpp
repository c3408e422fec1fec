// Prints the values that the comments of the block give.
#include <crossfoot/number.hpp>

#include <iostream>

int main() {
#include "numbers/numbers.inc"
  std::cout << exact << '\n' << eur << '\n' << cash << '\n';
  std::cout << parts[0] << ", " << parts[1] << ", " << parts[2] << '\n';
}
