/* What each agent knows of other entities: a short list, in a store that all share.

   A list that changes is written anew at the store's end, and the caller packs the store when it is full. */
#include "internal.h"

const bh_known *bh_find_known(const bh_knowledge *knowledge, int32_t agent, int32_t entity, int32_t *hint) {
    const bh_list list = knowledge->lists[agent];
    const bh_known *known = knowledge->store + list.first;
    /* A scan's lanes go through a list in order, so the next is found near the last. */
    for (int32_t tried = 0, at = *hint; tried < list.count; tried++, at++) {
        if (at >= list.count) at = 0;
        if (known[at].entity == entity) return &known[*hint = at];
    }
    return NULL;
}

int32_t bh_hear(bh_knowledge *knowledge, const int32_t *agents, int32_t count, const bh_known *heard) {
    for (int32_t i = 0, hint = 0; i < count; i++) {
        bh_list *list = &knowledge->lists[agents[i]];
        bh_known *known = (bh_known *)bh_find_known(knowledge, agents[i], heard->entity, &hint);
        if (known) {
            const uint8_t is_seen = known->is_seen;
            *known = *heard;
            known->is_seen = is_seen;
            continue;
        }
        if (knowledge->used + list->count >= knowledge->room) return i;
        memcpy(knowledge->store + knowledge->used, knowledge->store + list->first,
               (size_t)list->count * sizeof *heard);
        list->first = knowledge->used;
        knowledge->store[list->first + list->count++] = *heard;
        knowledge->used += list->count;
    }
    return count;
}

void bh_pack_knowledge(bh_knowledge *knowledge, int32_t slot_count, const int32_t *kinds, bh_known *into) {
    int32_t used = 0;
    for (int32_t agent = 0; agent < slot_count; agent++) {
        bh_list *list = &knowledge->lists[agent];
        const bh_known *known = knowledge->store + list->first,
                       *end = known + (kinds[agent] ? list->count : 0);
        bh_known *const first = into ? into + used : knowledge->store + list->first, *kept = first;
        for (; known < end; known++)
            if (kinds[known->entity]) *kept++ = *known;
        *list = (bh_list){into ? used : list->first, (int32_t)(kept - first)};
        used += list->count;
    }
    if (into) knowledge->store = into, knowledge->used = used;
}
