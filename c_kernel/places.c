/* Gives out the places of decisions under a limit: to the higher score first, then to the lower id.

   Places only get fewer within a tick, so a request whose place has gone can be refused before its turn. Its
   next-best pair keeps that turn at best, which makes the result the same as serving them one by one. */
#include "choosing.h"

typedef struct Request {
    Agent agent;
    Ticket ticket;
    bh_ballot *ballot;
} Request;

typedef struct Entry {
    int64_t id;
    float rank;
    int32_t request;
} Entry;

size_t bh_requests_size(int32_t seats) {
    return (size_t)seats * (sizeof(Request) + sizeof(Entry) + sizeof(int32_t));
}

Requests bh_no_requests(void *memory, int32_t seats) {
    if (!memory) return (Requests){0};
    Entry *queue = (Entry *)((Request *)memory + seats);
    return (Requests){.all = memory, .queue = queue, .refused = (int32_t *)(queue + seats)};
}

static void count_run(const bh_tally *tally, int32_t agent, int32_t target) {
    const int32_t place = place_on(target), held = (int32_t)field_integer(tally->held, agent);
    if (held == place) return;
    if (held == BH_NONE) put_integer(tally->counts, BH_NONE, field_integer(tally->counts, BH_NONE) + 1);
    put_integer(tally->counts, place, field_integer(tally->counts, place) + 1);
    put_integer(tally->held, agent, place);
}

void bh_count_seats(const bh_machine *machine, const bh_seat *seats, int32_t count) {
    for (const bh_seat *seat = seats; seat < seats + count; seat++) {
        const bh_decision *decision = &machine->program->decisions[seat->decision];
        if (decision->places) count_run(decision->places, seat->agent, seat->target);
        if (decision->claims) count_run(decision->claims, seat->agent, seat->target);
    }
}

void bh_take_places(const bh_machine *machine, const bh_seat *seats, const int32_t *rows, int32_t count) {
    for (const int32_t *row = rows; row < rows + count; row++) {
        const bh_tally *places = machine->program->decisions[seats[*row].decision].places;
        if (places) count_run(places, seats[*row].agent, seats[*row].target);
    }
}

static bool needs_place(const Agent *agent) {
    const bh_decision *decision = agent->best.decision;
    return decision && decision->places &&
           place_held(agent, decision->places) != place_on(agent->best.target);
}

/* The same test as the decision's own stages make, so an agent never asks twice for a place that has gone. */
static bool has_place(const Request *request) {
    const Agent *agent = &request->agent;
    const bh_tally *places = agent->best.decision->places;
    const float *room = request->ticket.room;
    if (!((float)field_integer(places->counts, place_on(agent->best.target)) + 1 <= room[0])) return false;
    return place_held(agent, places) != BH_NONE ||
           (float)field_integer(places->counts, BH_NONE) + 1 <= room[1];
}

static void measure_room(Chunk *chunk, const bh_decision *decision) {
    const bh_members holders = bh_holders_of(chunk, decision);
    chunk->decision = decision;
    chunk->listed_count = 0;
    for (const int32_t *place = holders.slots; place < holders.slots + holders.count; place++) {
        Agent *agent = &chunk->agents[*place];
        if (agent->best.decision != decision || !needs_place(agent)) continue;
        agent->target_in_hand = agent->best.target;
        chunk->listed[chunk->listed_count++] = *place;
    }
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = bh_load_agents(chunk, first);
        bh_run(chunk->tick, frame, &decision->room);
        for (int32_t part = 0; part < 2; part++) {
            const Value room = operand_of(chunk->tick, frame, decision->room.results[part]);
            for (int32_t lane = 0; lane < frame->pairs.count; lane++)
                chunk->tickets[frame->agents[lane]].room[part] = lane_of(room, lane).f;
        }
    }
}

static bool comes_first(const Entry *a, const Entry *b) {
    return a->rank != b->rank ? a->rank > b->rank : a->id < b->id;
}

static void sink(Requests *requests, int32_t at, Entry entry) {
    Entry *queue = requests->queue;
    for (int32_t child; (child = 2 * at + 1) < requests->queued; at = child) {
        if (child + 1 < requests->queued && comes_first(&queue[child + 1], &queue[child])) child++;
        if (!comes_first(&queue[child], &entry)) break;
        queue[at] = queue[child];
    }
    queue[at] = entry;
}

static void push(Requests *requests, Entry entry) {
    Entry *queue = requests->queue;
    int32_t at = requests->queued++;
    for (; at > 0 && comes_first(&entry, &queue[(at - 1) / 2]); at = (at - 1) / 2)
        queue[at] = queue[(at - 1) / 2];
    queue[at] = entry;
}

static int32_t pop(Requests *requests) {
    const int32_t request = requests->queue[0].request;
    sink(requests, 0, requests->queue[--requests->queued]);
    return request;
}

/* `numbers` are the agents' earlier requests, whose memory is used again; or NULL. */
static void file_requests(Chunk *chunk, Requests *requests, const int32_t *numbers) {
    const bh_machine *machine = chunk->tick->machine;
    const bh_chooser *chooser = chunk->ballot->chooser;
    for (int32_t number = chooser->first; number < chooser->end; number++)
        if (machine->program->decisions[number].places)
            measure_room(chunk, &machine->program->decisions[number]);
    for (int32_t i = 0; i < chunk->count; i++) {
        const Agent *agent = &chunk->agents[i];
        Ticket *ticket = &chunk->tickets[i];
        if (!needs_place(agent)) {
            bh_conclude(chunk->tick, chunk->ballot, agent, ticket);
            continue;
        }
        const int32_t number = numbers ? numbers[i] : requests->count++;
        if (agent->best.score < ticket->rank) ticket->rank = agent->best.score;
        requests->all[number] = (Request){*agent, *ticket, chunk->ballot};
        push(requests, (Entry){machine->world->ids[agent->slot], ticket->rank, number});
    }
}

void bh_file_requests(Chunk *chunk, Requests *requests) { file_requests(chunk, requests, NULL); }

/* Takes the refused from the head of the queue. If they are many, one sweep for all of them is cheaper. */
static int32_t take_refused(Requests *requests) {
    const int32_t many = 16 + requests->queued / 32;
    int32_t count = 0;
    while (requests->queued && count < many && !has_place(&requests->all[requests->queue[0].request]))
        requests->refused[count++] = pop(requests);
    if (count < many) return count;
    int32_t kept = 0;
    for (int32_t i = 0; i < requests->queued; i++) {
        const Entry entry = requests->queue[i];
        if (has_place(&requests->all[entry.request])) requests->queue[kept++] = entry;
        else requests->refused[count++] = entry.request;
    }
    requests->queued = kept;
    for (int32_t at = kept / 2 - 1; at >= 0; at--) sink(requests, at, requests->queue[at]);
    return count;
}

static void choose_again(Chunk *chunk, Requests *requests, int32_t count) {
    int32_t *refused = requests->refused, *const end = refused + count;
    bh_forget_places(chunk->tick, 4 * count);
    while (refused < end) {
        chunk->ballot = requests->all[*refused].ballot;
        chunk->count = 0;
        for (int32_t *next = refused; next < end && chunk->count < chunk_size_of(chunk->ballot->chooser);
             next++) {
            const int32_t number = *next;
            const Request *request = &requests->all[number];
            if (request->ballot != chunk->ballot) continue;
            *next = refused[chunk->count];
            refused[chunk->count] = number;
            Agent *agent = &chunk->agents[chunk->count];
            *agent = request->agent;
            agent->best = request->ticket.fallback;
            agent->target_in_hand = agent->running_target;
            chunk->tickets[chunk->count] = request->ticket;
            chunk->tickets[chunk->count++].refusals++;
        }
        bh_think(chunk, true);
        file_requests(chunk, requests, refused);
        refused += chunk->count;
    }
}

void bh_serve_requests(Chunk *chunk, Requests *requests, int32_t most_waved_through) {
    bh_machine *machine = chunk->tick->machine;
    const bool is_counted = requests->count > most_waved_through;
    while (requests->queued && machine->pairs_left >= 0) {
        const Request *request = &requests->all[requests->queue[0].request];
        if (!is_counted || has_place(request)) {
            const Agent *agent = &request->agent;
            if (is_counted) count_run(agent->best.decision->places, agent->slot, agent->best.target);
            bh_conclude(chunk->tick, request->ballot, agent, &request->ticket);
            pop(requests);
        } else {
            const int32_t count = take_refused(requests);
            machine->pairs_left -= count;
            choose_again(chunk, requests, count);
        }
    }
    /* A rehearsal's grants are about to be taken back. */
    if (is_counted && most_waved_through) bh_forget_places(chunk->tick, INT32_MAX);
}
