#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // The same cases in every run, unless RC_PARAMS asks for others.
  setenv("RC_PARAMS", "seed=20261225", 0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
