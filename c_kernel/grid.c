/* A uniform grid without bounds. Cell (u, v) lives at (v * row_length + u) modulo the number of cells, so a
   run of cells along u is one span of members, and far outliers or distant clumps cost no memory and
   stretch no cell. Strangers that share a cell fail the distance test like any others. */
#include "internal.h"

enum {
    FEWEST_FOR_GRID = 48,
    CELLS_ALONG_U = 4, /* for each along v: narrow cells trim the ends of a span */
    SAMPLES = 31,
    CROWDED = 8 /* members that share a typical member's cell */
};

int32_t bh_grid_cells(int32_t members) {
    int32_t cells = 64;
    while (cells < 3 * (int64_t)members / 2 && cells < 1 << 24) cells *= 2;
    return cells;
}

static uint32_t coordinate(const Index *index, int32_t side, double value) {
    const double half = 1 << 29;
    double cell = value * index->scales[side] + half;
    cell = cell > 0 ? cell : 0;
    return (uint32_t)(int32_t)(cell < 2 * half ? cell : 2 * half);
}

/* The width of the middle three quarters of a sample, which outliers do not move. */
static double spread_along(const Index *index, int32_t axis) {
    float sorted[SAMPLES];
    for (int32_t i = 0; i < SAMPLES; i++) {
        float value = index->at[axis][(int64_t)i * index->count / SAMPLES].f;
        int32_t place = i;
        for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    return (double)sorted[SAMPLES - 1 - SAMPLES / 8] - sorted[SAMPLES / 8];
}

/* Lays the grid on the two widest axes, and returns a cell height that suits the members' density. */
static double choose_plane(Index *index) {
    double spreads[3];
    int32_t flattest = 2;
    for (int32_t axis = 2; axis >= 0; axis--) {
        spreads[axis] = spread_along(index, axis);
        if (spreads[axis] < spreads[flattest]) flattest = axis;
    }
    index->axes[0] = flattest == 0 ? 1 : 0;
    index->axes[1] = flattest == 2 ? 1 : 2;
    double u = spreads[index->axes[0]], v = spreads[index->axes[1]], share = (double)CROWDED / index->count;
    double height = fmax(sqrt(u * v * share), fmax(u, v) * share);
    return height > 0 ? height : 1;
}

/* Counts the members of each cell, and returns how many share a typical member's cell. */
static double count_cells(Index *index, double height, int32_t *cells) {
    index->cell_height = (float)fmin(fmax(height, 1e-12), 1e30);
    index->scales[0] = CELLS_ALONG_U / (double)index->cell_height;
    index->scales[1] = 1 / (double)index->cell_height;
    const Index grid = *index; /* a copy, which the compiler knows that the loops leave alone */
    const bh_word *us = grid.at[grid.axes[0]], *vs = grid.at[grid.axes[1]];
    for (int32_t i = 0; i < grid.count; i++) {
        const uint32_t u = coordinate(&grid, 0, us[i].f), v = coordinate(&grid, 1, vs[i].f);
        cells[i] = (int32_t)((v * (uint32_t)grid.row_length + u) & (uint32_t)(grid.cell_count - 1));
    }
    memset(grid.cell_starts, 0, ((size_t)grid.cell_count + 2) * sizeof(int32_t));
    int64_t meetings = 0;
    for (int32_t i = 0; i < grid.count; i++) meetings += grid.cell_starts[cells[i] + 2]++;
    return 2 * (double)meetings / grid.count;
}

static void sort_by_cell(Index *index, float radius) {
    const int32_t count = index->count, cell_count = index->cell_count = bh_grid_cells(count);
    int32_t *cells = index->scratch, *unsorted = index->scratch + count, *starts = index->cell_starts;
    index->row_length = (int32_t)sqrt((double)cell_count * CELLS_ALONG_U) | 1;
    double height = choose_plane(index);
    double crowd = count_cells(index, radius > 0 ? radius : height, cells);
    /* Clumps far apart look sparse from afar. */
    for (int32_t tries = 0; radius <= 0 && crowd > CROWDED && tries < 4; tries++) {
        height *= sqrt(2 / crowd);
        crowd = count_cells(index, height, cells);
    }
    int32_t total = 0;
    UNROLLED for (int32_t cell = 0; cell < cell_count; cell++) starts[cell + 2] = total += starts[cell + 2];
    memcpy(unsorted, index->slots, (size_t)count * sizeof(int32_t));
    for (int32_t i = 0, *slots = index->slots; i < count; i++) slots[starts[cells[i] + 1]++] = unsorted[i];
}

static void fill_positions(Index *index, bh_field position) {
    static const float origin[3] = {0};
    bh_word *x = index->at[0], *y = index->at[1], *z = index->at[2];
    const int32_t *slots = index->slots;
    for (int32_t i = 0, count = index->count; i < count; i++) {
        const size_t slot = (size_t)slots[i];
        const float *at = position.holds[slot] == BH_HOLDS_VECTOR ? position.vectors + 3 * slot : origin;
        x[i].f = at[0], y[i].f = at[1], z[i].f = at[2];
    }
}

void bh_grid_build(Index *index, const bh_field *position, float radius) {
    fill_positions(index, *position);
    if (index->count < FEWEST_FOR_GRID) return;
    sort_by_cell(index, radius);
    fill_positions(index, *position);
}

int32_t bh_grid_spans(const Index *index, const float at[3], float radius, Span *spans) {
    spans[0] = (Span){0, index->count};
    if (index->cell_count == 0 || radius > 1e18f) return 1;
    /* A little more than the radius, since the distance test rounds. */
    const double reach = radius * 1.000001 + 1e-18, u = at[index->axes[0]], v = at[index->axes[1]];
    const uint32_t first_u = coordinate(index, 0, u - reach),
                   width = coordinate(index, 0, u + reach) - first_u + 1;
    const uint32_t first_v = coordinate(index, 1, v - reach),
                   rows = coordinate(index, 1, v + reach) - first_v + 1;
    const uint32_t row_length = (uint32_t)index->row_length, cell_count = (uint32_t)index->cell_count;
    /* Past these sizes rows would overlap, and list a member twice. */
    if (width > row_length || rows >= MAX_SPANS || rows * row_length > cell_count) return 1;
    int32_t count = 0;
    for (uint32_t row = first_v; row < first_v + rows; row++) {
        uint32_t first = (row * row_length + first_u) & (cell_count - 1), end = first + width;
        if (end > cell_count) {
            spans[count++] = (Span){0, index->cell_starts[end - cell_count]};
            end = cell_count;
        }
        spans[count++] = (Span){index->cell_starts[first], index->cell_starts[end]};
    }
    return count;
}
