/* Whether a straight line touches a blocked cell, if only at a corner. */
#include "space.h"

/* In cells. It makes a line through a corner touch it, however the division rounds. */
static const double GRAZE = 1e-9;

void bh_count_blocked(const bh_grid *grid) {
    const size_t stride = (size_t)grid->width + 1;
    for (size_t row = 0; row < (size_t)grid->height; row++) {
        const int32_t *above = grid->blocked_before + row * stride;
        int32_t *counts = grid->blocked_before + (row + 1) * stride, in_row = 0;
        for (size_t column = 1; column < stride; column++)
            counts[column] = above[column] + (in_row += grid->blocked[row * (stride - 1) + column - 1]);
    }
}

/* The cells, of so many, that touch the stretch between two ends. */
static inline Span touched(double a, double b, int32_t count) {
    const double low = a < b ? a : b, high = a < b ? b : a;
    return (Span){floor_within(low - GRAZE, 0, count), floor_within(high + GRAZE + 1, 0, count)};
}

static inline bool any_blocked(const bh_grid *grid, Span columns, Span rows) {
    const int32_t *low = grid->blocked_before + (size_t)rows.first * ((size_t)grid->width + 1);
    const int32_t *high = grid->blocked_before + (size_t)rows.end * ((size_t)grid->width + 1);
    return high[columns.end] - high[columns.first] != low[columns.end] - low[columns.first];
}

bool bh_is_clear(const bh_grid *grid, float u0, float v0, float u1, float v1) {
    if (!(isfinite(u0) && isfinite(v0) && isfinite(u1) && isfinite(v1))) return false;
    if (!grid->width) return true;
    /* Always from the same end, so that it is the same both ways. */
    if (v1 < v0 || (v1 == v0 && u1 < u0)) return bh_is_clear(grid, u1, v1, u0, v0);
    const double scale = 1 / grid->cell;
    const double x0 = (u0 - grid->origin[0]) * scale, x1 = (u1 - grid->origin[0]) * scale;
    const double y0 = (v0 - grid->origin[1]) * scale, y1 = (v1 - grid->origin[1]) * scale;
    const Span rows = touched(y0, y1, grid->height);
    if (!any_blocked(grid, touched(x0, x1, grid->width), rows)) return true;
    if (y0 == y1) return false;
    const double slope = (x1 - x0) / (y1 - y0);
    for (int32_t row = rows.first; row < rows.end; row++) {
        const double from = row > y1   ? y1
                            : row > y0 ? row
                                       : y0,
                     to = row + 1 < y0   ? y0
                          : row + 1 < y1 ? row + 1
                                         : y1;
        const Span columns = touched(x0 + (from - y0) * slope, x0 + (to - y0) * slope, grid->width);
        if (any_blocked(grid, columns, (Span){row, row + 1})) return false;
    }
    return true;
}
