// The names that the MPI fragment takes for granted.
#include <crossfoot/accumulator/lanes.hpp>

#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <array>

namespace cf = crossfoot;

void all_reduce(cf::accumulator<double>& total) {
#include "ranks/mpi.inc"
}
