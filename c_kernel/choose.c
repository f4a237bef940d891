/* Picks each agent's best decision-target pair.

   The running pairs are scored first. They usually win again, so each agent then has a high score to beat,
   its `need`. Gates and filters compare upper bounds with it, and drop whole decisions and single targets
   before their costly parts are worked out. `offer` alone settles who wins: skipping never changes that. */
#include "internal.h"

typedef struct {
    int32_t slot, running, running_target, first_bar;
    const bh_decision *best; /* NULL while no pair is valid */
    int32_t best_target;
    float best_score;
} Agent;

typedef struct {
    Tick *tick;
    const bh_runs *runs;
    int32_t count;
    Agent agents[CHUNK];
    /* The agents for which the decision in hand is being tried, and what they need from it. */
    const bh_decision *decision;
    int32_t listed_count, listed[CHUNK + 1];
    float needs[CHUNK + 1];
    Queue survivors, contenders;
} Chunk;

size_t bh_chunk_size(void) { return sizeof(Chunk); }

static float final_score(const bh_decision *decision, float score, bool is_running) {
    if (is_running) score *= decision->momentum;
    return score < decision->low ? decision->low : score > decision->high ? decision->high : score;
}

void bh_finish(const bh_decision *decision, float *scores, int32_t count, int32_t running) {
    for (int32_t row = 0; row < count; row++)
        scores[row] = final_score(decision, scores[row], row == running);
}

static bool is_running(const Agent *agent, const bh_decision *decision, int32_t target) {
    return agent->running == decision->name && agent->running_target == target;
}

static int32_t first_bar_of(const bh_runs *runs, int32_t slot) {
    int32_t low = 0, high = runs->bar_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (runs->bars[middle].agent < slot) low = middle + 1;
        else high = middle;
    }
    return low;
}

static bool is_barred(const Chunk *chunk, const Agent *agent, int32_t target) {
    const bh_runs *runs = chunk->runs;
    for (int32_t i = agent->first_bar; i < runs->bar_count && runs->bars[i].agent == agent->slot; i++)
        if (runs->bars[i].decision == chunk->decision->name && runs->bars[i].target == target) return true;
    return false;
}

static bool beats_best(const Chunk *chunk, const Agent *agent, int32_t target, float score) {
    const bh_decision *decision = chunk->decision, *best = agent->best;
    if (!best) return true;
    if (decision->priority != best->priority) return decision->priority > best->priority;
    if (score != agent->best_score) return score > agent->best_score;
    if (is_running(agent, best, agent->best_target)) return false;
    if (is_running(agent, decision, target)) return true;
    if (decision != best) return decision->order < best->order;
    const int64_t *ids = chunk->tick->machine->world->ids;
    return ids[target] < ids[agent->best_target];
}

static void offer(const Chunk *chunk, Agent *agent, int32_t target, float raw_score) {
    const bh_decision *decision = chunk->decision;
    float score = final_score(decision, raw_score, is_running(agent, decision, target));
    if (!(score > decision->min_score) || !beats_best(chunk, agent, target, score)) return;
    if (is_barred(chunk, agent, target)) return;
    agent->best = decision;
    agent->best_target = target;
    agent->best_score = score;
}

/* A pair of this decision that scores less cannot win; NaN if none can. */
static inline float need_of(const Agent *agent, const bh_decision *decision, float least_valid) {
    float need = least_valid;
    if (agent->best && agent->best->priority >= decision->priority) {
        if (agent->best->priority > decision->priority) return NAN;
        need = agent->best_score > need ? agent->best_score : need;
    }
    return need > decision->high ? NAN : need <= decision->low ? -INFINITY : need;
}

/* Fills the top frame with the listed agents from `first` on. */
static Frame *load_agents(Chunk *chunk, int32_t first) {
    Frame *frame = chunk->tick->frames;
    frame->pairs = (Pairs){.count = smaller(chunk->listed_count - first, LANES)};
    frame->agents = chunk->listed + first;
    bh_word *slots = input_of(frame, BH_IN_AGENT), *targets = input_of(frame, BH_IN_TARGET);
    for (int32_t lane = 0, count = frame->pairs.count; lane < count; lane++) {
        slots[lane].i = chunk->agents[frame->agents[lane]].slot;
        targets[lane].i = chunk->agents[frame->agents[lane]].running_target;
    }
    memcpy(input_of(frame, BH_IN_NEED), chunk->needs + first, (size_t)frame->pairs.count * sizeof(float));
    return frame;
}

static void apply_gate(Chunk *chunk, const bh_stage *gate) {
    int32_t kept = 0;
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = load_agents(chunk, first);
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

/* For a stage that gives one score and one target for each agent. */
static void offer_one_each(Chunk *chunk, const bh_stage *stage) {
    for (int32_t first = 0; first < chunk->listed_count; first += LANES) {
        Frame *frame = load_agents(chunk, first);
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
        offer(chunk, agent, scan->index->slots[member_of(pairs, *lane)], score);
        if (!scan->plan->nearest) needs[owner].f = need_of(agent, chunk->decision, needs[owner].f);
    }
}

static void score_pairs(Scan *scan, const Pairs *pairs) { score_passing(scan, pairs, NULL); }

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
    if (!pairs->members && 3 * (chunk->survivors.count - waiting) > 2 * pairs->count) {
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
        Frame *frame = load_agents(chunk, first);
        bh_run(chunk->tick, frame, &chunk->decision->main);
        Scan scan;
        bh_scan_open(&scan, chunk->tick, frame, plan);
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

static void offer_decision(Chunk *chunk) {
    const bh_decision *decision = chunk->decision;
    for (int32_t i = 0; i < 2; i++)
        if (decision->gates[i].result_count) apply_gate(chunk, &decision->gates[i]);
    if (decision->scan < 0) offer_one_each(chunk, &decision->main);
    else offer_targets(chunk, &chunk->tick->machine->program->scans[decision->scan]);
}

static void score_running(Chunk *chunk, const bh_decision *decision) {
    int32_t count = 0;
    for (int32_t i = 0; i < chunk->count; i++) {
        chunk->listed[count] = i;
        chunk->needs[count] = -INFINITY;
        count += chunk->agents[i].running == decision->name;
    }
    chunk->decision = decision;
    chunk->listed_count = count;
    if (decision->running.result_count) offer_one_each(chunk, &decision->running);
    else offer_decision(chunk);
}

static void score_rivals(Chunk *chunk, const bh_decision *decision) {
    /* Without a stage for the running pair alone, score_running has tried all of that agent's targets. */
    const int32_t already_tried = decision->running.result_count ? -1 : decision->name;
    const float least_valid = nextafterf(decision->min_score, INFINITY);
    int32_t count = 0;
    for (int32_t i = 0; i < chunk->count; i++) {
        const float need = need_of(&chunk->agents[i], decision, least_valid);
        chunk->listed[count] = i;
        chunk->needs[count] = need;
        count += (need == need) & (chunk->agents[i].running != already_tried);
    }
    chunk->decision = decision;
    chunk->listed_count = count;
    offer_decision(chunk);
}

/* Books the agent's next think if this one is due. */
static bool takes_turn(const bh_world *world, const bh_runs *runs, double interval, int32_t slot) {
    if (interval <= 0) return true;
    const double now = world->time + 1e-5;
    if (now < runs->next_think[slot]) return false;
    const double phase = (double)(scramble((uint64_t)world->ids[slot]) >> 40) / (1 << 24);
    const double next = (floor(now / interval - phase) + 1 + phase) * interval;
    runs->next_think[slot] = next < now + interval ? next : now + interval;
    return true;
}

static int32_t think(Chunk *chunk, const bh_chooser *chooser, bh_change *changes) {
    bh_forget_agents(chunk->tick);
    for (int32_t i = 0; i < chooser->decision_count; i++) score_running(chunk, &chooser->decisions[i]);
    for (int32_t i = 0; i < chooser->decision_count; i++) score_rivals(chunk, &chooser->decisions[i]);
    int32_t count = 0;
    for (const Agent *agent = chunk->agents; agent < chunk->agents + chunk->count; agent++) {
        if (agent->best ? is_running(agent, agent->best, agent->best_target) : !agent->running) continue;
        changes[count++] = (bh_change){agent->slot, agent->best ? agent->best->name : 0, agent->best_target,
                                       agent->best_score};
    }
    chunk->count = 0;
    return count;
}

int32_t bh_choose(bh_machine *machine, const bh_chooser *chooser, const bh_runs *runs,
                  const bh_members *agents, bh_change *changes) {
    Chunk *chunk = bh_tick_of(machine)->chunk;
    chunk->tick = bh_tick_of(machine);
    chunk->runs = runs;
    chunk->count = chunk->survivors.count = 0;
    int32_t count = 0;
    for (int32_t i = 0; i < agents->count; i++) {
        const int32_t slot = agents->slots[i];
        if (field_is_true(runs->paused, slot)) {
            runs->next_think[slot] = -INFINITY;
            if (runs->decisions[slot]) changes[count++] = (bh_change){.agent = slot};
        } else if (takes_turn(machine->world, runs, chooser->interval, slot)) {
            chunk->agents[chunk->count++] = (Agent){
                slot, runs->decisions[slot], runs->targets[slot], first_bar_of(runs, slot), NULL, BH_NONE, 0};
            if (chunk->count == CHUNK) count += think(chunk, chooser, changes + count);
        }
    }
    return chunk->count ? count + think(chunk, chooser, changes + count) : count;
}
