#include "loops.h"

const Simd bh_simd_scalar = {"scalar", compute, collect, sift, spread_owners};
