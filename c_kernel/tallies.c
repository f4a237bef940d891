/* Counts who runs what on which target, for limits and for `claims`. */
#include "choosing.h"

void bh_count_run(const bh_tally *tally, int32_t agent, int32_t target) {
    const int32_t place = place_on(target), held = (int32_t)field_integer(tally->held, agent);
    if (held == place) return;
    if (held == BH_NONE) put_integer(tally->counts, BH_NONE, field_integer(tally->counts, BH_NONE) + 1);
    put_integer(tally->counts, place, field_integer(tally->counts, place) + 1);
    put_integer(tally->held, agent, place);
}

void bh_count_seats(const bh_machine *machine, const bh_seat *seats, int32_t count) {
    for (const bh_seat *seat = seats; seat < seats + count; seat++) {
        const bh_decision *decision = &machine->program->decisions[seat->decision];
        if (decision->places) bh_count_run(decision->places, seat->agent, seat->target);
        if (decision->claims) bh_count_run(decision->claims, seat->agent, seat->target);
    }
}

void bh_take_places(const bh_machine *machine, const bh_seat *seats, const int32_t *rows, int32_t count) {
    for (const int32_t *row = rows; row < rows + count; row++) {
        const bh_tally *places = machine->program->decisions[seats[*row].decision].places;
        if (places) bh_count_run(places, seats[*row].agent, seats[*row].target);
    }
}
