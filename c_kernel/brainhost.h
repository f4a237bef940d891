/* The kernel's public interface. cffi reads this file without its # lines, so constants are enums.
   The caller owns all memory: the kernel allocates nothing. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum {
    BH_NONE = 0,  /* the slot of no entity */
    BH_WORLD = 1, /* the slot that holds the world's fields */
    BH_WIDEST = 8 /* lanes in the widest vector; each constant is stored this many times */
};

/* ---- Instruction sets ---- */

/* The names that this CPU can run, fastest first; NULL past the last. */
const char *bh_simd_name(int32_t rank);
/* Call before any scoring, and not while another thread scores. */
void bh_simd_use(int32_t rank);

/* ---- Hash map from non-zero 64-bit keys to 32-bit values; a missing key reads as 0 ---- */

typedef struct {
    int64_t *keys;
    int32_t *values;
    int64_t mask; /* capacity - 1; the capacity is a power of two, and the caller keeps it half empty */
    int64_t count;
} bh_map;

void bh_map_get(const bh_map *map, const int64_t *keys, int64_t count, int32_t *values);
/* Putting 0 erases the key. */
void bh_map_put(bh_map *map, const int64_t *keys, int64_t count, const int32_t *values);

/* ---- Fields: values as the game sent them, so that a reload may read them as another type ---- */

typedef enum { BH_HOLDS_NOTHING, BH_HOLDS_REAL, BH_HOLDS_INTEGER, BH_HOLDS_VECTOR } bh_holds;
typedef enum { BH_F32, BH_F64, BH_U8, BH_I32, BH_I64, BH_F32X2, BH_F32X3 } bh_element;

typedef union {
    double real;
    int64_t integer;
} bh_scalar;

typedef struct {
    uint8_t *holds; /* a bh_holds for each slot */
    bh_scalar *scalars;
    float *vectors; /* x, y and z for each slot */
} bh_field;

/* Returns how many rows were left as they were, and in `refused_row` the last of them. */
int32_t bh_field_store(const bh_field *field, const int32_t *slots, int32_t count, const void *column,
                       bh_element element, int32_t is_enum, int32_t *refused_row);

typedef struct {
    const int64_t *ids;   /* by slot */
    const int32_t *kinds; /* by slot */
    const bh_map *slots;  /* by id */
    double time;
} bh_world;

/* ---- Programs ---- */

typedef union {
    float f;
    int32_t i; /* a slot, an enum, or a truth: -1 or 0 */
} bh_word;

/* Arguments are a to f. */
typedef enum {
    BH_OP_ADD,
    BH_OP_SUB,
    BH_OP_MUL,
    BH_OP_DIV,
    BH_OP_MOD,
    BH_OP_POW,
    BH_OP_MIN,
    BH_OP_MAX, /* a NaN in either gives NaN */
    BH_OP_ABS,
    BH_OP_SQRT,
    BH_OP_FLOOR,
    BH_OP_EXP,
    BH_OP_LOG,
    BH_OP_SIN_TURNS,     /* sin(2 pi a) */
    BH_OP_ATAN2_DEGREES, /* for a >= 0 */
    BH_OP_LESS,
    BH_OP_LESS_EQUAL,
    BH_OP_EQUAL,
    BH_OP_SAME, /* equal bits */
    BH_OP_AND,
    BH_OP_OR,
    BH_OP_NOT,
    BH_OP_SELECT,     /* b if a else c */
    BH_OP_MUL_ADD,    /* a * b + c, rounded twice */
    BH_OP_UNIT,       /* a held in 0 to 1; NaN gives 0 */
    BH_OP_RAMP,       /* UNIT((a - b) / c) */
    BH_OP_LOGISTIC,   /* 1 / (1 + exp(-b * (a - c))) */
    BH_OP_LIFT,       /* a + (1 - a) * b * a, for a < 1 */
    BH_OP_UNLESS_NAN, /* a, or 0 where b is NaN */
    BH_OP_DISTANCE,   /* from (a, b, c) to (d, e, f) */
    BH_OP_SPLINE,     /* spline `index` at a */

    /* Reads of the world. Slot a, in field or relation `index`. */
    BH_OP_NUMBER, /* b is the default */
    BH_OP_BOOL,
    BH_OP_ENUM,
    BH_OP_ENTITY,
    BH_OP_X,
    BH_OP_Y,
    BH_OP_Z,
    BH_OP_TAG, /* bit b of the field */
    BH_OP_KIND,
    BH_OP_RELATION, /* from a to b */
    BH_OP_TIME,

    /* Steps between the levels of a scan. */
    BH_OP_OWNER,  /* operand `index` of the frame that scans */
    BH_OP_MEMBER, /* column `index` */
    BH_OP_GAP,    /* the distance that the scan measured */
    BH_OP_SCAN    /* the result of scan `index` */
} bh_op;

/* An operand is a register, or, if negative, the constant numbered ~operand. */
typedef struct {
    int32_t op, out, index;
    int32_t args[6];
} bh_instruction;

/* Registers that are filled before a stage runs. A group's or a column's stage gets its member in the first.
 */
enum { BH_IN_AGENT, BH_IN_TARGET, BH_IN_NEED, BH_INPUTS };

typedef struct {
    const bh_instruction *code;
    int32_t length;
    const int32_t *results;
    int32_t result_count; /* 0 for a stage that is left out */
} bh_stage;

/* From x on: y = c[0] + c[1] t + c[2] t^2 + c[3] t^3, with t = (input - x) / width. */
typedef struct {
    float x, width, c[4];
} bh_piece;

typedef struct {
    const bh_piece *pieces;
    int32_t count;
} bh_spline;

/* Entities that scans run over. */
typedef struct {
    int32_t position; /* the field to index them by, or -1 */
    float radius;     /* of the searches to come, or 0 if unknown; always 0 for `nearest` */
    bh_stage keep;    /* a condition on the member alone */
} bh_group;

/* A value that depends on a group's member alone: worked out once a tick, not once a pair. */
typedef struct {
    int32_t group;
    bh_stage stage;
} bh_column;

typedef enum { BH_COUNT, BH_SUM, BH_HIGHEST, BH_NEAREST, BH_CHOOSE } bh_reduction;

/* For each lane of a frame, a pass over the members of a group that lie within a radius. */
typedef struct {
    int32_t reduction;
    int32_t memo; /* where its results are shared, if they depend on only the agent or the world; else -1 */
    int32_t group;
    int32_t nearest;                    /* keep only this many, or 0 for all */
    int32_t centre[3], radius, exclude; /* operands of the frame that scans */
    bh_stage filter;                    /* gives a truth and, to sum or rank, a number */
    bh_stage score;                     /* for BH_CHOOSE */
} bh_scan;

typedef struct {
    int32_t name;  /* positive, and the same across reloads */
    int32_t order; /* as written */
    int32_t priority;
    float momentum, min_score, low, high;
    int32_t scan;      /* over its targets, or -1 if `main` gives the score and the target */
    bh_stage gates[2]; /* truths about the agent: the cheap ones, then the costly */
    bh_stage main;
    bh_stage running; /* the score of the running pair alone, NaN if that is no longer valid */
} bh_decision;

typedef struct {
    const bh_decision *decisions; /* highest priority first */
    int32_t decision_count;
    double interval;
} bh_chooser;

typedef struct {
    const bh_spline *splines;
    const bh_group *groups;
    const bh_column *columns;
    const bh_scan *scans;
    const uint8_t *memo_is_per_agent;
    int32_t group_count, column_count, scan_count, memo_count, register_count;
} bh_program;

/* ---- Running a program ---- */

typedef struct {
    const int32_t *slots; /* in id order */
    int32_t count;
} bh_members;

/* A program bound to one world. */
typedef struct {
    const bh_program *program;
    const bh_world *world;
    const bh_word *constants;
    const bh_field *const *fields;
    const bh_map *const *relations;
    const bh_members *members; /* for each group */
    void *workspace;
    int64_t pairs_left; /* scans stop once this is negative, and their results are then void */
} bh_machine;

/* A pair that is not valid for now. */
typedef struct {
    int32_t agent, decision, target;
} bh_bar;

typedef struct {
    const int32_t *decisions; /* by slot: the running decision's name, or 0 */
    const int32_t *targets;
    double *next_think;
    const bh_field *paused;
    const bh_bar *bars; /* sorted by agent */
    int32_t bar_count;
} bh_runs;

typedef struct {
    int32_t agent, decision, target; /* decision 0: nothing runs */
    float score;
} bh_change;

size_t bh_workspace_size(const bh_machine *machine);
/* Forgets what was worked out before. Call it whenever the world has changed. */
void bh_begin(bh_machine *machine);

/* Lets the agents that are due think. Returns how many changes it wrote. */
int32_t bh_choose(bh_machine *machine, const bh_chooser *chooser, const bh_runs *runs,
                  const bh_members *agents, bh_change *changes);

/* Runs a stage for one agent and some targets. `out` gets a row of `count` words for each result. */
void bh_evaluate(bh_machine *machine, const bh_stage *stage, int32_t agent, const int32_t *targets,
                 int32_t count, bh_word *out);

/* Applies momentum and the band to a decision's scores, as choosing does. `running` is a row, or -1. */
void bh_finish(const bh_decision *decision, float *scores, int32_t count, int32_t running);
