/* Lists the agents that have each set. Those that a tag gives are found from each agent's own tags, so a set
   costs nothing for an agent without it. */
#include "choosing.h"

/* Single bits leave different remainders by this, which spares counting zeros. */
enum { BIT_MODULUS = 67, COUNT = 0, NEXT_OF_SAME_TAG = 1, AGENTS = 2 };

static int32_t *list_of(const Chunk *chunk, int32_t set) {
    return chunk->tick->set_lists + (size_t)set * SET_STRIDE;
}

/* Fills the lists of all the sets whose tag is in the same word as that of `first`. */
static void list_by_tags(Chunk *chunk, int32_t first) {
    const bh_chooser *chooser = chunk->ballot->chooser;
    const int32_t field = chooser->sets[first].tag_field;
    int32_t set_by_bit[BIT_MODULUS];
    memset(set_by_bit, -1, sizeof set_by_bit);
    uint64_t wanted = 0;
    for (int32_t set = first; set < chooser->set_count; set++) {
        if (chooser->sets[set].tag_field != field) continue;
        const uint64_t bit = UINT64_C(1)
                             << operand_of(chunk->tick, NULL, chooser->sets[set].tag_bit).words[0].i;
        list_of(chunk, set)[COUNT] = 0;
        list_of(chunk, set)[NEXT_OF_SAME_TAG] = set_by_bit[bit % BIT_MODULUS];
        set_by_bit[bit % BIT_MODULUS] = set;
        wanted |= bit;
    }
    const bh_field *tags = chunk->tick->machine->fields[field];
    for (int32_t i = 0; i < chunk->count; i++) {
        for (uint64_t left = (uint64_t)field_integer(tags, chunk->agents[i].slot) & wanted; left;
             left &= left - 1) {
            for (int32_t set = set_by_bit[(left & ~(left - 1)) % BIT_MODULUS]; set >= 0;) {
                int32_t *list = list_of(chunk, set);
                list[AGENTS + list[COUNT]++] = i;
                set = list[NEXT_OF_SAME_TAG];
            }
        }
    }
}

void bh_list_sets(Chunk *chunk) {
    const bh_chooser *chooser = chunk->ballot->chooser;
    chunk->decision = NULL;
    for (int32_t set = 0; set < chooser->set_count; set++) list_of(chunk, set)[COUNT] = -1;
    for (int32_t set = 0; set < chooser->set_count; set++) {
        const bh_set *plan = &chooser->sets[set];
        int32_t *list = list_of(chunk, set);
        if (plan->tag_field >= 0 && list[COUNT] < 0) list_by_tags(chunk, set);
        if (plan->tag_field >= 0 && !plan->gate.result_count) continue;
        chunk->listed_count = plan->tag_field >= 0 ? list[COUNT] : chunk->count;
        memcpy(chunk->listed, plan->tag_field >= 0 ? list + AGENTS : chunk->everyone,
               (size_t)chunk->listed_count * sizeof *list);
        bh_apply_gate(chunk, &plan->gate);
        list[COUNT] = chunk->listed_count;
        memcpy(list + AGENTS, chunk->listed, (size_t)chunk->listed_count * sizeof *list);
    }
}

bh_members bh_holders_of(const Chunk *chunk, const bh_decision *decision) {
    if (decision->set < 0) return (bh_members){chunk->everyone, chunk->count};
    const int32_t *list = list_of(chunk, decision->set);
    return (bh_members){list + AGENTS, list[COUNT]};
}
