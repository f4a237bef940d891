/* Leads a chunk of agents through a chooser's decisions.

   The running pairs are scored first. They usually win again, so the other decisions then have a high score
   to beat, and most of their work is skipped. Decisions under a limit come last, so that an agent which is
   refused a place need only try those again. */
#include "choosing.h"

static int32_t first_bar_of(const Chunk *chunk, int32_t slot) {
    int32_t low = 0, high = chunk->bar_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (chunk->bars[middle].agent < slot) low = middle + 1;
        else high = middle;
    }
    return low;
}

static void drop_resting(Chunk *chunk) {
    const bh_field *ready = chunk->listed_count ? chunk->decision->record.ready : NULL;
    if (!ready || !ready->holds[BH_WORLD] ||
        is_due(chunk->tick->machine->world, ready->scalars[BH_WORLD].real))
        return;
    int32_t kept = 0;
    for (int32_t i = 0; i < chunk->listed_count; i++) {
        const int32_t slot = chunk->agents[chunk->listed[i]].slot;
        chunk->listed[kept] = chunk->listed[i];
        chunk->needs[kept] = chunk->needs[i];
        kept += !ready->holds[slot] || is_due(chunk->tick->machine->world, ready->scalars[slot].real);
    }
    chunk->listed_count = kept;
}

/* A decision with no stage for one pair has all its targets tried in place of the running one. */
static bool is_tried_whole(const bh_decision *decision) {
    return !decision->running.result_count && !decision->places;
}

static void charge(Chunk *chunk, const bh_decision *decision) {
    const bh_machine *machine = chunk->tick->machine;
    const double now = bh_clock();
    machine->seconds[decision - machine->program->decisions] += now - chunk->last_charged;
    chunk->last_charged = now;
}

static void score_running(Chunk *chunk, const bh_decision *decision) {
    if (!decision->running.result_count && !is_tried_whole(decision)) return;
    const bh_members holders = bh_holders_of(chunk, decision);
    int32_t count = 0;
    for (int32_t i = 0; i < holders.count; i++) {
        const Agent *agent = &chunk->agents[holders.slots[i]];
        chunk->listed[count] = holders.slots[i];
        chunk->needs[count] = -INFINITY;
        count += (agent->running == decision) & (decision->priority >= agent->least_priority);
    }
    chunk->decision = decision;
    chunk->listed_count = count;
    drop_resting(chunk);
    if (is_tried_whole(decision)) bh_offer_decision(chunk);
    else bh_offer_one_each(chunk, &decision->running);
    if (count) charge(chunk, decision);
}

static void list_rivals(Chunk *chunk, const bh_decision *decision) {
    const bh_members holders = bh_holders_of(chunk, decision);
    const bool runners_are_through = is_tried_whole(decision);
    const bool runners_are_here = !decision->running.result_count && !runners_are_through;
    const float least_valid = nextafterf(decision->min_score, INFINITY);
    int32_t count = 0;
    for (int32_t i = 0; i < holders.count; i++) {
        const Agent *agent = &chunk->agents[holders.slots[i]];
        const float need = need_of(agent, decision, least_valid);
        chunk->listed[count] = holders.slots[i];
        /* A running pair that is scored among the rivals may win with less, by its momentum. */
        chunk->needs[count] = runners_are_here && agent->running == decision ? -INFINITY : need;
        count += (need == need) & !(runners_are_through & (agent->running == decision));
    }
    chunk->decision = decision;
    chunk->listed_count = count;
    drop_resting(chunk);
}

/* A scan leaves out full targets, though an agent may take again a place that it had when the tick began. */
static void score_held(Chunk *chunk, const bh_decision *decision) {
    list_rivals(chunk, decision);
    int32_t kept = 0;
    for (int32_t i = 0; i < chunk->listed_count; i++) {
        Agent *agent = &chunk->agents[chunk->listed[i]];
        const int32_t held = place_held(agent, decision->places);
        const bool is_a_target = decision->places->on_points ? is_point(held) : held > BH_WORLD;
        if (!is_a_target || is_running(agent, decision, held)) continue;
        agent->target_in_hand = held;
        chunk->listed[kept] = chunk->listed[i];
        chunk->needs[kept++] = chunk->needs[i];
    }
    chunk->listed_count = kept;
    bh_offer_one_each(chunk, &decision->running);
    for (int32_t i = 0; i < kept; i++)
        chunk->agents[chunk->listed[i]].target_in_hand = chunk->agents[chunk->listed[i]].running_target;
}

static void score_rivals(Chunk *chunk, const bh_decision *decision) {
    if (decision->places && decision->running.result_count) score_held(chunk, decision);
    list_rivals(chunk, decision);
    if (!chunk->listed_count) return;
    bh_offer_decision(chunk);
    charge(chunk, decision);
}

static void find_best(Chunk *chunk, const bh_decision *first, const bh_decision *end, bool again) {
    if (!again) {
        for (const bh_decision *decision = first; decision < end; decision++) score_running(chunk, decision);
        for (const bh_decision *decision = first; decision < end; decision++)
            if (!decision->places) score_rivals(chunk, decision);
        for (int32_t i = 0; i < chunk->count; i++) chunk->tickets[i].fallback = chunk->agents[i].best;
    }
    for (const bh_decision *decision = first; decision < end; decision++)
        if (decision->places) score_rivals(chunk, decision);
}

static void pick_among_best(Chunk *chunk, const bh_decision *first, const bh_decision *end) {
    int32_t pool_sizes[PICKING_CHUNK] = {0};
    int64_t least_priorities[PICKING_CHUNK];
    for (int32_t i = 0; i < chunk->count; i++) least_priorities[i] = chunk->agents[i].least_priority;
    for (const bh_decision *decision = first; decision < end; decision++) {
        score_running(chunk, decision);
        score_rivals(chunk, decision);
        bh_pool_best(chunk, decision, pool_sizes);
    }
    bh_pick(chunk, pool_sizes);
    for (int32_t i = 0; i < chunk->count; i++) chunk->agents[i].least_priority = least_priorities[i];
}

void bh_think(Chunk *chunk, bool again) {
    const bh_chooser *chooser = chunk->ballot->chooser;
    const bh_decision *decisions = chunk->tick->machine->program->decisions;
    for (int32_t i = 0; i < chunk->count; i++) chunk->everyone[i] = i;
    bh_forget_agents(chunk->tick, chunk->count);
    bh_list_sets(chunk);
    chunk->last_charged = bh_clock();
    if (chooser->pool > 1) pick_among_best(chunk, decisions + chooser->first, decisions + chooser->end);
    else find_best(chunk, decisions + chooser->first, decisions + chooser->end, again);
}

void bh_conclude(const Tick *tick, bh_ballot *ballot, const Agent *agent, const Ticket *ticket) {
    const Choice *best = &agent->best;
    const bool stays = best->decision ? is_running(agent, best->decision, best->target)
                                      : !agent->running || ticket->is_committed;
    if (stays) return;
    const int32_t number = best->decision ? (int32_t)(best->decision - tick->machine->program->decisions) : 0;
    ballot->changes[ballot->change_count++] = (bh_change){ticket->row, number, best->target, best->score};
}

static void admit(Chunk *chunk, int32_t row) {
    const bh_machine *machine = chunk->tick->machine;
    const bh_seat *seat = &chunk->ballot->seats[row];
    const bh_decision *running = seat->decision ? &machine->program->decisions[seat->decision] : NULL;
    if (seat->is_held || (running && running->is_uninterruptible)) return;
    const bool is_committed = running && !is_due(machine->world, seat->began + running->commit);
    chunk->tickets[chunk->count] = (Ticket){.row = row, .is_committed = is_committed};
    chunk->agents[chunk->count++] = (Agent){
        .running = running,
        .least_priority = is_committed ? (int64_t)running->priority + 1 : INT64_MIN,
        .slot = seat->agent,
        .current = seat->current,
        .running_target = seat->target,
        .target_in_hand = seat->target,
        .first_bar = first_bar_of(chunk, seat->agent),
    };
}

static void count_ballot(Chunk *chunk, bh_ballot *ballot) {
    const int64_t pairs_before = chunk->tick->machine->pairs_left;
    ballot->change_count = 0;
    for (int32_t i = 0, size = chunk_size_of(ballot->chooser); i < ballot->count;) {
        chunk->ballot = ballot;
        for (chunk->count = 0; i < ballot->count && chunk->count < size; i++) admit(chunk, ballot->rows[i]);
        bh_think(chunk, false);
        bh_file_requests(chunk);
        if (chunk->is_bidding) bh_take_bids(chunk);
    }
    ballot->pairs = pairs_before - chunk->tick->machine->pairs_left;
}

void bh_choose(bh_machine *machine, bh_ballot *ballots, int32_t ballot_count, const bh_bar *bars,
               int32_t bar_count, void *memory, bh_purpose purpose) {
    Chunk *chunk = bh_tick_of(machine)->chunk;
    chunk->tick = bh_tick_of(machine);
    chunk->bars = bars;
    chunk->bar_count = bar_count;
    chunk->survivors.count = 0;
    int32_t seats = 0;
    for (int32_t i = 0; i < ballot_count; i++) seats += ballots[i].count;
    Requests *requests = &chunk->requests;
    *requests = bh_no_requests(memory, seats);
    for (int32_t pass = 0; pass < 2; pass++) {
        chunk->is_bidding = pass == 0;
        for (bh_ballot *ballot = ballots; ballot < ballots + ballot_count; ballot++)
            if (chunk->is_bidding == (ballot->chooser->may_bid && purpose != BH_WISHES))
                count_ballot(chunk, ballot);
        if (chunk->is_bidding && requests->count) bh_close_bidding(chunk);
    }
    while (purpose == BH_WISHES && requests->queued)
        bh_grant(chunk, &requests->all[bh_pop_request(requests)]);
    bh_serve_queue(chunk);
    if (purpose == BH_REHEARSAL && requests->count) bh_forget_places(chunk->tick, INT32_MAX);
}
