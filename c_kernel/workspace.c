/* Divides the caller's memory. One walk serves both to measure it and to hand it out. */
#include "choosing.h"

enum { ALIGNMENT = 64 };

typedef struct {
    char *base; /* NULL while measuring */
    size_t used;
} Arena;

static void *take(Arena *arena, size_t count, size_t size) {
    size_t offset = arena->used;
    arena->used += (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return arena->base ? arena->base + offset : NULL;
}

static void *take_words(Arena *arena, int32_t count) {
    return take(arena, (size_t)count + BH_WIDEST, sizeof(bh_word));
}

static Index lay_out_index(Arena *arena, const bh_group *group, int32_t members, int32_t slot_count) {
    Index index = {.slots = take_words(arena, members)};
    if (group->is_known) {
        index.places = take_words(arena, slot_count);
        index.plain = take_words(arena, members);
    }
    if (group->position < 0) return index;
    for (int32_t axis = 0; axis < 3; axis++) index.at[axis] = take_words(arena, members);
    index.cell_starts = take_words(arena, bh_grid_cells(members));
    index.scratch = take(arena, 2 * (size_t)members, sizeof(int32_t));
    index.tree_order = index.scratch; /* which the grid has finished with by then */
    if (group->radius <= 0) index.boxes = take(arena, (size_t)bh_tree_nodes(members), sizeof(Box));
    return index;
}

static size_t lay_out(Arena arena, const bh_machine *machine) {
    const bh_program *program = machine->program;
    Tick *home = take(&arena, 1, sizeof(Tick));
    Tick tick = {.chunk = take(&arena, 1, sizeof(Chunk))};
    tick.set_lists = take(&arena, (size_t)program->most_sets * SET_STRIDE, sizeof(int32_t));
    tick.pools = take(&arena, (size_t)program->most_picked * PICKING_CHUNK, sizeof(Choice));
    tick.indexes = take(&arena, (size_t)program->group_count, sizeof(Index));
    tick.columns = take(&arena, (size_t)program->column_count, sizeof(Column));
    tick.memos = take(&arena, (size_t)program->memo_count, sizeof(Memo));
    for (int32_t depth = 0; depth < DEPTH; depth++) {
        tick.frames[depth].values = take(&arena, (size_t)program->register_count, sizeof(Value));
        tick.frames[depth].registers =
            take(&arena, (size_t)program->register_count * STRIDE, sizeof(bh_word));
    }
    for (int32_t i = 0; i < program->group_count; i++) {
        Index index =
            lay_out_index(&arena, &program->groups[i], machine->members[i].count, machine->slot_count);
        if (home) tick.indexes[i] = index;
    }
    for (int32_t i = 0; i < program->column_count; i++) {
        Column column = {.words = take_words(&arena, machine->members[program->columns[i].group].count)};
        if (home) column.lanes_asked_before = tick.columns[i].lanes_asked, tick.columns[i] = column;
    }
    for (int32_t i = 0; home && i < program->memo_count; i++) tick.memos[i].known[0] = false;
    int32_t most_nearest = 0;
    for (int32_t i = 0; i < program->scan_count; i++)
        if (program->scans[i].nearest > most_nearest) most_nearest = program->scans[i].nearest;
    tick.neighbours = take(&arena, (size_t)most_nearest * LANES, sizeof(Neighbour));
    for (int32_t lane = 0; lane < LANES; lane++) tick.lane_numbers[lane] = lane;
    if (home) *home = tick;
    return arena.used;
}

size_t bh_workspace_size(const bh_machine *machine) { return lay_out((Arena){NULL, 0}, machine) + ALIGNMENT; }

Tick *bh_tick_of(const bh_machine *machine) {
    return (void *)((char *)machine->workspace +
                    (ALIGNMENT - (uintptr_t)machine->workspace % ALIGNMENT) % ALIGNMENT);
}

void bh_begin(bh_machine *machine) {
    lay_out((Arena){(char *)bh_tick_of(machine), 0}, machine);
    bh_tick_of(machine)->machine = machine;
}

void bh_forget_agents(Tick *tick, int32_t count) {
    const bh_program *program = tick->machine->program;
    for (int32_t i = 0; i < program->memo_count; i++)
        if (program->memo_is_per_agent[i]) memset(tick->memos[i].known, 0, (size_t)count * sizeof(bool));
}

void bh_forget_places(Tick *tick, int32_t most) {
    const bh_program *program = tick->machine->program;
    for (int32_t i = 0; i < program->group_count; i++) {
        if (!program->groups[i].has_places || tick->machine->members[i].count > most) continue;
        tick->indexes[i].ready = false;
        tick->indexes[i].has_tree = false;
        tick->indexes[i].count = tick->indexes[i].plain_count = tick->indexes[i].cell_count = 0;
        for (int32_t column = 0; column < program->column_count; column++)
            if (program->columns[column].group == i) tick->columns[column].ready = false;
    }
}
