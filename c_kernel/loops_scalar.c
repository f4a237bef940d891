#include "loops.h"

const Simd bh_simd_scalar = {"scalar", compute, aim,           find_cells,
                             collect,  sift,    spread_owners, spread_members};
