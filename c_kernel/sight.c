/* Brings what agents know up to date: all that they see now, then what they still remember. */
#include "internal.h"

typedef struct {
    bh_knowledge *knowledge;
    const bh_senses *senses;
    const int32_t *agents;
    int32_t owner;       /* whose list is being written */
    int32_t first, used; /* the part of the store's free end in which the new lists are drafted */
    bool is_full;
    bh_list lists[LANES];
    Queue in_view;
} Looking;

static void append(Looking *looking, bh_known known) {
    if (looking->used == looking->knowledge->room) looking->is_full = true;
    else looking->knowledge->store[looking->used++] = known;
}

/* Finishes the lists of the owners before this one. */
static void move_on_to(Looking *looking, const bh_world *world, int32_t owner) {
    bh_knowledge *knowledge = looking->knowledge;
    for (; looking->owner < owner; looking->owner++) {
        bh_list *list = &looking->lists[looking->owner];
        list->first = looking->owner ? list[-1].first + list[-1].count : looking->first;
        const int32_t end_of_seen = looking->used;
        const bh_list old = knowledge->lists[looking->agents[looking->owner]];
        for (int32_t i = list->first; i < end_of_seen; i++) knowledge->marks[knowledge->store[i].entity] = 1;
        for (const bh_known *known = knowledge->store + old.first;
             known < knowledge->store + old.first + old.count; known++) {
            if (knowledge->marks[known->entity]) continue;
            if (!known->is_just_heard && is_due(world, known->time + looking->senses->memory)) continue;
            append(looking,
                   (bh_known){known->time, {known->at[0], known->at[1], known->at[2]}, known->entity, 0, 0});
        }
        for (int32_t i = list->first; i < end_of_seen; i++) knowledge->marks[knowledge->store[i].entity] = 0;
        list->count = looking->used - list->first;
    }
}

static void take_seen(Scan *scan, const Pairs *pairs) {
    Looking *looking = scan->state;
    const bh_stage *stage = &scan->plan->score;
    const Value is_seen = operand_of(scan->tick, bh_run_pairs(scan, stage, pairs), stage->results[0]);
    const bh_world *world = scan->tick->machine->world;
    const Index *index = scan->index;
    for (int32_t lane = 0; lane < pairs->count; lane++) {
        if (!lane_of(is_seen, lane).i) continue;
        const int32_t member = member_of(pairs, lane);
        if (owner_of(pairs, lane) != looking->owner) move_on_to(looking, world, owner_of(pairs, lane));
        const float x = index->at[0][member].f, y = index->at[1][member].f, z = index->at[2][member].f;
        append(looking,
               (bh_known){world->time, {x, y, z}, (uint32_t)index->slots[member] & 0x3fffffff, 1, 0});
    }
}

static void take_near(Scan *scan, const Pairs *pairs) {
    Looking *looking = scan->state;
    const bh_stage *stage = &scan->plan->filter;
    bh_simd->sift(pairs, operand_of(scan->tick, bh_run_pairs(scan, stage, pairs), stage->results[0]),
                  &looking->in_view);
    bh_drain(scan, &looking->in_view, false, take_seen);
}

static void look(Tick *tick, Looking *looking, int32_t count) {
    Frame *frame = bh_load_slots(tick, looking->agents, count);
    bh_run(tick, frame, &looking->senses->eyes);
    Scan scan;
    bh_scan_open(&scan, tick, frame, &tick->machine->program->scans[looking->senses->scan]);
    scan.take = take_near;
    scan.state = looking;
    for (int32_t owner = 0; owner < count && !looking->is_full; owner++) bh_scan_owner(&scan, owner);
    bh_drain(&scan, &scan.queue, true, take_near);
    bh_drain(&scan, &looking->in_view, true, take_seen);
}

static void keep(bh_knowledge *knowledge, bh_list *list, bh_list draft) {
    if (draft.count > list->room) {
        *list = (bh_list){.first = knowledge->used, .room = room_for_list(draft.count)};
        knowledge->used += list->room;
    }
    list->count = draft.count;
    if (draft.count)
        memcpy(knowledge->store + list->first, knowledge->store + draft.first,
               (size_t)draft.count * sizeof(bh_known));
}

int32_t bh_sense(bh_machine *machine, const bh_senses *senses, const int32_t *agents, int32_t count) {
    bh_knowledge *knowledge = machine->knowledge;
    for (int32_t first = 0; first < count; first += LANES) {
        const int32_t lanes = smaller(count - first, LANES);
        /* In the last third, which leaves room for all of them to move. */
        const int32_t drafts = knowledge->room - (knowledge->room - knowledge->used) / 3;
        Looking looking = {.knowledge = knowledge,
                           .senses = senses,
                           .agents = agents + first,
                           .first = drafts,
                           .used = drafts};
        if (senses->scan >= 0) look(bh_tick_of(machine), &looking, lanes);
        move_on_to(&looking, machine->world, lanes);
        if (looking.is_full) return first;
        /* Only now, as the stages read what was seen at the last think. */
        for (int32_t lane = 0; lane < lanes; lane++)
            keep(knowledge, &knowledge->lists[agents[first + lane]], looking.lists[lane]);
    }
    return count;
}
