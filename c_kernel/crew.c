/* Threads that help with large worlds. They serve one game at a time, and any other then works alone.

   The thread that asks takes parts too, all of them if nobody comes, so it never waits for one to wake. */
#include "budget.h"
#include "platform.h"

/* A thread that has gone to sleep is slow to wake, and the next part or the last one's end is often near. */
static const double SPIN_SECONDS = 50e-6;
/* Pairs that a thread may spend before it tells the others. Only what was spent is taken from their budget,
   so none stops unless that is truly gone. */
static const int64_t ALLOWANCE = 1 << 20;

struct bh_crew {
    Mutex mutex, exclusion;
    Signal has_work, is_through;
    Job job; /* NULL while the crew is free */
    void *state;
    Tick *ticks;
    int32_t parts, untaken, unfinished, most_threads;
};

size_t bh_crew_size(void) { return sizeof(bh_crew); }

void bh_crew_init(bh_crew *crew) {
    *crew = (bh_crew){.most_threads = INT32_MAX};
    bh_mutex_init(&crew->mutex);
    bh_mutex_init(&crew->exclusion);
    bh_signal_init(&crew->has_work);
    bh_signal_init(&crew->is_through);
}

void bh_crew_limit(bh_crew *crew, int32_t threads) { poke(&crew->most_threads, threads); }

/* These two are called with the mutex held. */

static void take_parts(bh_crew *crew) {
    while (crew->untaken) {
        Tick *tick = &crew->ticks[crew->parts - crew->untaken];
        poke(&crew->untaken, crew->untaken - 1);
        const bool has_more = crew->untaken;
        bh_mutex_unlock(&crew->mutex);
        if (has_more) bh_signal_one(&crew->has_work);
        crew->job(tick, crew->state);
        bh_mutex_lock(&crew->mutex);
        poke(&crew->unfinished, crew->unfinished - 1);
        if (!crew->unfinished) bh_signal_one(&crew->is_through);
    }
}

static void wait_until(bh_crew *crew, const int32_t *number, bool is_zero, Signal *signal) {
    if (!*number == is_zero) return;
    bh_mutex_unlock(&crew->mutex);
    for (const double end = bh_clock() + SPIN_SECONDS; !peek(number) != is_zero && bh_clock() < end;)
        continue;
    bh_mutex_lock(&crew->mutex);
    while (!*number != is_zero) bh_signal_wait(signal, &crew->mutex);
}

void bh_crew_serve(bh_crew *crew) {
    bh_mutex_lock(&crew->mutex);
    for (;;) {
        wait_until(crew, &crew->untaken, false, &crew->has_work);
        take_parts(crew);
    }
}

static bool run_with_crew(bh_crew *crew, Tick *ticks, int32_t parts, Job job, void *state) {
    bh_mutex_lock(&crew->mutex);
    const bool is_free = !crew->job;
    if (is_free) {
        for (int32_t part = 0; part < parts; part++) ticks[part].crew = crew;
        crew->job = job, crew->state = state, crew->ticks = ticks, crew->parts = parts;
        poke(&crew->unfinished, parts);
        poke(&crew->untaken, parts);
        take_parts(crew);
        wait_until(crew, &crew->unfinished, true, &crew->is_through);
        crew->job = NULL;
        for (int32_t part = 0; part < parts; part++) ticks[part].crew = NULL;
    }
    bh_mutex_unlock(&crew->mutex);
    return is_free;
}

int32_t bh_parts_for(const bh_machine *machine, int32_t agents) {
    if (agents < 2 * LANES || machine->threads == 1) return 1;
    return smaller(smaller(machine->threads, peek(&machine->crew->most_threads)), agents / LANES);
}

static void allow(Tick *tick) {
    tick->machine->pairs_left = tick->allowance = *tick->budget < ALLOWANCE ? *tick->budget : ALLOWANCE;
}

static void settle(Tick *tick) { *tick->budget -= tick->allowance - tick->machine->pairs_left; }

bool bh_renew_allowance(Tick *tick) {
    if (!tick->budget || tick->allowance < 0) return false;
    bh_exclude_others(tick);
    settle(tick);
    allow(tick);
    bh_admit_others(tick);
    return tick->allowance >= 0;
}

void bh_share(bh_machine *machine, int32_t parts, Job job, void *state) {
    Tick *ticks = bh_tick_of(machine);
    if (parts == 1) {
        job(ticks, state);
        return;
    }
    int64_t budget = machine->pairs_left;
    for (Tick *tick = ticks + 1; tick < ticks + parts; tick++) {
        *tick->machine = *machine;
        tick->machine->seconds += (tick - ticks) * machine->program->decision_count;
    }
    for (Tick *tick = ticks; tick < ticks + parts; tick++) tick->budget = &budget, allow(tick);
    if (!run_with_crew(machine->crew, ticks, parts, job, state))
        for (Tick *tick = ticks; tick < ticks + parts; tick++) job(tick, state);
    for (Tick *tick = ticks; tick < ticks + parts; tick++) settle(tick), tick->budget = NULL;
    machine->pairs_left = budget;
}

void bh_exclude_others(Tick *tick) {
    if (tick->crew && !tick->exclusions++) bh_mutex_lock(&tick->crew->exclusion);
}

void bh_admit_others(Tick *tick) {
    if (tick->crew && !--tick->exclusions) bh_mutex_unlock(&tick->crew->exclusion);
}
