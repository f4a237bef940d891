/* The nearest few members that pass a scan's filter, by searching ever wider circles. */
#include "internal.h"

typedef struct {
    Neighbour *found;
    int32_t *counts;
    float max_gaps[LANES];
} Search;

static bool is_nearer(const Scan *scan, Neighbour a, Neighbour b) {
    if (a.distance != b.distance) return a.distance < b.distance;
    const int64_t *ids = scan->tick->machine->world->ids;
    return ids[scan->index->slots[a.member]] < ids[scan->index->slots[b.member]];
}

static void insert(Scan *scan, int32_t owner, Neighbour neighbour) {
    Search *search = scan->state;
    const int32_t wanted = scan->plan->nearest;
    Neighbour *found = search->found + (size_t)owner * (size_t)wanted;
    int32_t *count = &search->counts[owner];
    if (*count < wanted) ++*count;
    else if (!is_nearer(scan, neighbour, found[wanted - 1])) return;
    int32_t place = *count - 1;
    for (; place > 0 && is_nearer(scan, neighbour, found[place - 1]); place--)
        found[place] = found[place - 1];
    found[place] = neighbour;
    /* With room for a larger gap that rounds to the same distance, and may have the lower id. */
    if (*count == wanted) search->max_gaps[owner] = found[wanted - 1].gap.f * 1.000001f;
}

static void take_nearest(Scan *scan, const Pairs *pairs) {
    const Search *search = scan->state;
    const bh_stage *filter = &scan->plan->filter;
    const Value passes = operand_of(scan->tick, bh_run_pairs(scan, filter, pairs), filter->results[0]);
    for (int32_t lane = 0; lane < pairs->count; lane++) {
        const int32_t owner = owner_of(pairs, lane);
        const bh_word gap = pairs->gaps[lane];
        if (lane_of(passes, lane).i & -(gap.f <= search->max_gaps[owner]))
            insert(scan, owner, (Neighbour){sqrtf(gap.f), pairs->members[lane], gap});
    }
}

void bh_find_nearest(Scan *scan, const int32_t *owners, int32_t owner_count, Neighbour *found,
                     int32_t *counts) {
    Search search = {.found = found, .counts = counts};
    scan->take = take_nearest;
    scan->state = &search;
    scan->max_gaps = search.max_gaps;
    int32_t waiting[LANES];
    bool exhausted[LANES];
    memcpy(waiting, owners, (size_t)owner_count * sizeof *owners);
    for (float reach = scan->index->cell_height * sqrtf((float)scan->plan->nearest) / 2; owner_count > 0;
         reach *= 2) {
        for (int32_t i = 0; i < owner_count; i++) {
            counts[waiting[i]] = 0;
            search.max_gaps[waiting[i]] = INFINITY;
            exhausted[i] = bh_scan_owner(scan, waiting[i], reach);
        }
        bh_drain(scan, &scan->queue, true, take_nearest);
        int32_t still_waiting = 0;
        for (int32_t i = 0; i < owner_count; i++)
            if (!exhausted[i] && counts[waiting[i]] < scan->plan->nearest)
                waiting[still_waiting++] = waiting[i];
        owner_count = still_waiting;
    }
    scan->state = NULL;
    scan->max_gaps = NULL;
}
