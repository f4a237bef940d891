/* Scores one decision for the listed agents, and keeps each agent's best pair.

   Each agent has a score to beat, its `need`. Gates and filters compare upper bounds with it, and drop agents
   and single targets before their costly parts are worked out. `offer` alone settles who wins: skipping never
   changes that. */
#include "choosing.h"

static float final_score(const bh_decision *decision, float score, bool is_running) {
    if (is_running) score *= decision->momentum;
    return score < decision->low ? decision->low : score > decision->high ? decision->high : score;
}

void bh_finish(const bh_decision *decision, float *scores, int32_t count, int32_t running) {
    for (int32_t row = 0; row < count; row++)
        scores[row] = final_score(decision, scores[row], row == running);
}

static bool is_barred(const Chunk *chunk, const Agent *agent, int32_t target) {
    const bh_bar *bar = chunk->bars + agent->first_bar, *end = chunk->bars + chunk->bar_count;
    for (; bar < end && bar->agent == agent->slot; bar++)
        if (bar->name == chunk->decision->name && (bar->target == target || bar->target == -1)) return true;
    return false;
}

static bool beats_best(const Chunk *chunk, const Agent *agent, int32_t target, float score) {
    const bh_decision *decision = chunk->decision;
    const Choice *best = &agent->best;
    if (!best->decision) return true;
    if (decision->priority != best->decision->priority) return decision->priority > best->decision->priority;
    if (score != best->score) return score > best->score;
    if (is_running(agent, best->decision, best->target)) return false;
    if (is_running(agent, decision, target)) return true;
    if (decision != best->decision) return decision->order < best->decision->order;
    const bh_world *world = chunk->tick->machine->world;
    return key_of(world, target) < key_of(world, best->target);
}

static void offer(const Chunk *chunk, Agent *agent, int32_t target, float raw_score) {
    const bh_decision *decision = chunk->decision;
    float score = final_score(decision, raw_score, is_running(agent, decision, target));
    if (!(score > decision->min_score) || !beats_best(chunk, agent, target, score)) return;
    if (is_barred(chunk, agent, target)) return;
    if (decision->places && chunk->is_bidding && !bh_outbids(chunk, agent, target, score)) return;
    agent->best = (Choice){decision, target, score};
}

Frame *bh_load_agents(Chunk *chunk, int32_t first) {
    Frame *frame = chunk->tick->frames;
    const int32_t count = smaller(chunk->listed_count - first, LANES);
    frame->pairs = (Pairs){.count = count};
    frame->agents = chunk->listed + first;
    bh_word *slots = input_of(frame, BH_IN_AGENT), *currents = input_of(frame, BH_IN_CURRENT);
    bh_word *targets = input_of(frame, BH_IN_TARGET);
    for (int32_t lane = 0; lane < count; lane++) {
        const Agent *agent = &chunk->agents[frame->agents[lane]];
        slots[lane].i = agent->slot;
        currents[lane].i = agent->current;
        targets[lane].i = agent->target_in_hand;
    }
    memcpy(input_of(frame, BH_IN_NEED), chunk->needs + first, (size_t)count * sizeof(float));
    if (chunk->decision && chunk->decision->places) {
        bh_word *held = input_of(frame, BH_IN_HELD);
        for (int32_t lane = 0; lane < count; lane++)
            held[lane].i = place_held(&chunk->agents[frame->agents[lane]], chunk->decision->places);
    }
    return frame;
}

void bh_apply_gate(Chunk *chunk, const bh_stage *gate) {
    if (!gate->result_count) return;
    int32_t kept = 0;
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = bh_load_agents(chunk, first);
        bh_run(chunk->tick, frame, gate);
        const Value passes = operand_of(chunk->tick, frame, gate->results[0]);
        for (int32_t lane = 0, count = frame->pairs.count; lane < count; lane++) {
            chunk->listed[kept] = chunk->listed[first + lane];
            chunk->needs[kept] = chunk->needs[first + lane];
            kept -= lane_of(passes, lane).i;
        }
    }
    chunk->listed_count = kept;
}

void bh_offer_one_each(Chunk *chunk, const bh_stage *stage) {
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = bh_load_agents(chunk, first);
        bh_run(chunk->tick, frame, stage);
        const Value scores = operand_of(chunk->tick, frame, stage->results[0]);
        const Value targets = operand_of(chunk->tick, frame, stage->results[1]);
        for (int32_t lane = 0; lane < frame->pairs.count; lane++)
            if (lane_of(scores, lane).f >= chunk->needs[first + lane])
                offer(chunk, &chunk->agents[frame->agents[lane]], lane_of(targets, lane).i,
                      lane_of(scores, lane).f);
    }
}

static Value compare(bh_op op, Value a, Value b, int32_t count, bh_word *out) {
    bh_simd->compute(&(bh_instruction){.op = (int32_t)op}, (Value[]){a, b}, NULL, count, out);
    return (Value){out, -1};
}

/* Offers the pairs that pass, if they score what their agents need. */
static void score_passing(Scan *scan, const Pairs *pairs, const bh_word *passes) {
    Chunk *chunk = scan->state;
    const bh_stage *stage = &scan->plan->score;
    const Value scores = operand_of(scan->tick, bh_run_pairs(scan, stage, pairs), stage->results[0]);
    bh_word *needs = register_of(scan->frame, BH_IN_NEED), pair_needs[STRIDE], truths[STRIDE];
    const Value need = bh_owners_value((Value){needs, -1}, pairs, pair_needs);
    Value is_enough = compare(BH_OP_LESS_EQUAL, need, scores, pairs->count, truths);
    if (passes) is_enough = compare(BH_OP_AND, is_enough, (Value){passes, -1}, pairs->count, truths);
    Queue *lanes = &chunk->contenders;
    lanes->count = 0;
    bh_simd->sift(&(Pairs){.count = pairs->count}, is_enough, lanes);
    for (const int32_t *lane = lanes->members; lane < lanes->members + lanes->count; lane++) {
        const int32_t owner = owner_of(pairs, *lane);
        const float score = lane_of(scores, *lane).f;
        if (!(score >= needs[owner].f)) continue;
        Agent *agent = &chunk->agents[scan->frame->agents[owner]];
        offer(chunk, agent, target_of(scan, member_of(pairs, *lane)), score);
        if (chunk->decision->running.result_count)
            needs[owner].f = need_of(agent, chunk->decision, needs[owner].f);
    }
}

static void score_pairs(Scan *scan, const Pairs *pairs) { score_passing(scan, pairs, NULL); }

static bool calls_out(const bh_stage *stage) {
    for (int32_t i = 0; i < stage->length; i++)
        if (stage->code[i].op == BH_OP_CALL) return true;
    return false;
}

static void filter_pairs(Scan *scan, const Pairs *pairs) {
    Chunk *chunk = scan->state;
    const bh_stage *filter = &scan->plan->filter;
    const Value passes = operand_of(scan->tick, bh_run_pairs(scan, filter, pairs), filter->results[0]);
    if (!passes.varies) {
        if (passes.words[0].i) score_pairs(scan, pairs);
        return;
    }
    const int32_t waiting = chunk->survivors.count;
    bh_simd->sift(pairs, passes, &chunk->survivors);
    /* Lanes that read their columns in place are so much cheaper that it pays to score some in vain. */
    if (!pairs->members && !calls_out(&scan->plan->score) &&
        3 * (chunk->survivors.count - waiting) > 2 * pairs->count) {
        bh_word kept[STRIDE];
        memcpy(kept, passes.words, (size_t)pairs->count * sizeof *kept);
        chunk->survivors.count = waiting;
        score_passing(scan, pairs, kept);
    }
    bh_drain(scan, &chunk->survivors, false, score_pairs);
}

static void queue_nearest(Chunk *chunk, Scan *scan) {
    const int32_t owner_count = scan->frame->pairs.count;
    int32_t owners[LANES], counts[LANES];
    for (int32_t owner = 0; owner < LANES; owner++) owners[owner] = owner;
    bh_find_nearest(scan, owners, owner_count, chunk->tick->neighbours, counts);
    scan->state = chunk;
    Queue *queue = &chunk->survivors;
    for (int32_t owner = 0; owner < owner_count; owner++) {
        const Neighbour *found = chunk->tick->neighbours + (size_t)owner * (size_t)scan->plan->nearest;
        for (int32_t i = 0; i < counts[owner]; i++) {
            queue->owners[queue->count] = owner;
            queue->members[queue->count] = found[i].member;
            queue->gaps[queue->count++] = found[i].gap;
            if (queue->count == LANES) bh_drain(scan, queue, false, score_pairs);
        }
    }
}

static void offer_targets(Chunk *chunk, const bh_scan *plan) {
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = bh_load_agents(chunk, first);
        bh_run(chunk->tick, frame, &chunk->decision->main);
        Scan scan;
        bh_scan_open(&scan, chunk->tick, frame, plan);
        if (scan.index && !scan.index->count) return;
        if (plan->nearest) {
            queue_nearest(chunk, &scan);
        } else {
            scan.take = filter_pairs;
            scan.state = chunk;
            for (int32_t owner = 0; owner < frame->pairs.count; owner++) bh_scan_owner(&scan, owner);
            bh_drain(&scan, &scan.queue, true, filter_pairs);
        }
        bh_drain(&scan, &chunk->survivors, true, score_pairs);
    }
}

void bh_offer_decision(Chunk *chunk) {
    const bh_decision *decision = chunk->decision;
    for (int32_t i = 0; i < BH_GATES; i++) bh_apply_gate(chunk, &decision->gates[i]);
    if (decision->scan < 0) bh_offer_one_each(chunk, &decision->main);
    else offer_targets(chunk, &chunk->tick->machine->program->scans[decision->scan]);
}
