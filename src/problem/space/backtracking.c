#include "problem/space/backtracking.h"

#include <math.h>
#include <string.h>

/* Efforts are evaluations. */
enum {
    MOST_EFFORT = 1 << 27,   /* before a search concludes that it finds nothing */
    EARLY_EFFORT = 1 << 21,  /* the nth sample may spend an nth of this, so that variety comes soon... */
    SAMPLE_EFFORT = 1 << 12, /* ...and this */
    REPAIR_EFFORT = 1 << 10,
    FIRST_DESCENT_EFFORT = 1 << 9,
    PILOT_DRAWS = 4096,
    FEWEST_PILOT_HITS = 16, /* for drawing blindly, which is uniform, to be cheap enough */
    MOST_REMEMBERED = 4096,
    REPAIR_CANDIDATES = 32,
    COUNTED_TAIL =
        256, /* an estimate counts the last levels in full, while they have this few combinations */
};

struct SwtBacktracker {
    SwtWalk *quick, *ordered;
    bool started, draws_blindly;
    SwtFinding finding;
    SwtChoice *path;       /* a configuration, of which a search sets its own parameters */
    SwtChoice *remembered; /* valid settings, by level of `quick`; the oldest makes way */
    size_t found_count, sample_count;
};

typedef struct {
    SwtWalk *walk;
    SwtChoice *path;
    const SwtChoice *near; /* a configuration, or NULL for the lowest choices */
    GRand *random;
    bool found;
} Search;

static bool descend(Search *search, size_t level, SwtChoice from);

static bool visit(void *data, size_t level, SwtChoice choice)
{
    Search *search = data;
    search->path[search->walk->order[level]] = choice;
    return descend(search, level + 1, 0);
}

/* Returns true when it has ruled out everything from this level down. */
static bool descend(Search *search, size_t level, SwtChoice from)
{
    SwtWalk *walk = search->walk;
    search->found = level == walk->depth;
    return !search->found &&
           swt_walk_scan(walk, &(SwtScan){.level = level,
                                          .from = from,
                                          .near = search->near ? search->near[walk->order[level]] : 0,
                                          .random = search->random,
                                          .visit = visit,
                                          .data = search});
}

SwtBacktracker *swt_backtracker_new(SwtWalk *quick, SwtWalk *ordered)
{
    SwtBacktracker *backtracker = g_new(SwtBacktracker, 1);
    *backtracker = (SwtBacktracker){.quick = quick,
                                    .ordered = ordered,
                                    .path = g_new0(SwtChoice, quick->rules->parameter_count),
                                    .remembered = g_new(SwtChoice, MOST_REMEMBERED * quick->depth)};
    return backtracker;
}

void swt_backtracker_free(SwtBacktracker *backtracker)
{
    swt_walk_free(backtracker->quick);
    swt_walk_free(backtracker->ordered);
    g_free(backtracker->path);
    g_free(backtracker->remembered);
    g_free(backtracker);
}

static void remember_path(SwtBacktracker *backtracker)
{
    const SwtWalk *walk = backtracker->quick;
    SwtChoice *setting = backtracker->remembered + backtracker->found_count++ % MOST_REMEMBERED * walk->depth;
    for (size_t level = 0; level < walk->depth; level++)
        setting[level] = backtracker->path[walk->order[level]];
}

static const SwtChoice *recall(const SwtBacktracker *backtracker, GRand *random)
{
    return backtracker->remembered +
           g_rand_int_range(random, 0, (gint32)MIN(backtracker->found_count, MOST_REMEMBERED)) *
               backtracker->quick->depth;
}

static void write_setting(const SwtBacktracker *backtracker, const SwtChoice *setting, SwtChoice *config)
{
    for (size_t level = 0; level < backtracker->quick->depth; level++)
        config[backtracker->quick->order[level]] = setting[level];
}

static void write_path(const SwtBacktracker *backtracker, size_t first_parameter, SwtChoice *config)
{
    for (const guint *parameter = backtracker->quick->order;
         parameter < backtracker->quick->order + backtracker->quick->depth; parameter++)
        if (*parameter >= first_parameter)
            config[*parameter] = backtracker->path[*parameter];
}

static bool draw_blindly(SwtBacktracker *backtracker, GRand *random)
{
    SwtWalk *walk = backtracker->quick;
    for (size_t level = 0; level < walk->depth; level++) {
        SwtChoice choice = backtracker->path[walk->order[level]] =
            swt_random_choice(swt_walk_parameter(walk, level), random);
        if (!swt_walk_assign(walk, level, choice))
            return false;
    }
    return true;
}

/* Random descents, each allowed twice the effort of the last, so that no barren branch takes it all. */
static SwtFinding explore(SwtBacktracker *backtracker, GRand *random, int64_t effort)
{
    Search search = {.walk = backtracker->quick, .path = backtracker->path, .random = random};
    for (int64_t allowed = FIRST_DESCENT_EFFORT; effort > 0 && !search.found; allowed *= 2) {
        backtracker->quick->effort = allowed;
        if (descend(&search, 0, 0))
            return SWT_NONE_EXISTS;
        effort -= allowed - backtracker->quick->effort;
    }
    if (search.found)
        remember_path(backtracker);
    return search.found ? SWT_FOUND : SWT_NONE_FOUND;
}

SwtFinding swt_backtracker_start(SwtBacktracker *backtracker)
{
    if (backtracker->started)
        return backtracker->finding;
    backtracker->started = true;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    backtracker->quick->effort = EARLY_EFFORT;
    for (int draw = 0; draw < PILOT_DRAWS && backtracker->quick->effort > 0; draw++)
        if (draw_blindly(backtracker, random))
            remember_path(backtracker);
    backtracker->draws_blindly = backtracker->found_count >= FEWEST_PILOT_HITS;
    return backtracker->finding =
               backtracker->found_count ? SWT_FOUND : explore(backtracker, random, MOST_EFFORT / 2);
}

/* Assigns the levels whose parameters come before `parameter`. Returns how many, or -1 if a rule fails. */
static gssize assign_before(SwtWalk *walk, const SwtChoice *config, size_t parameter)
{
    size_t level = 0;
    for (; level < walk->depth && walk->order[level] < parameter; level++)
        if (!swt_walk_assign(walk, level, config[walk->order[level]]))
            return -1;
    return (gssize)level;
}

bool swt_backtracker_contains(SwtBacktracker *backtracker, const SwtChoice *config)
{
    return assign_before(backtracker->quick, config, SIZE_MAX) >= 0;
}

void swt_backtracker_sample(SwtBacktracker *backtracker, GRand *random, SwtChoice *config)
{
    bool found = false;
    for (int draw = 0; backtracker->draws_blindly && !found && draw < PILOT_DRAWS; draw++)
        found = draw_blindly(backtracker, random);
    if (found ||
        explore(backtracker, random, SAMPLE_EFFORT + EARLY_EFFORT / ++backtracker->sample_count) == SWT_FOUND)
        write_path(backtracker, 0, config);
    else
        write_setting(backtracker, recall(backtracker, random), config);
}

/* How many parameters differ, and then by how much. */
static double distance(const SwtWalk *walk, const SwtChoice *setting, const SwtChoice *config)
{
    double sum = 0;
    for (size_t level = 0; level < walk->depth; level++) {
        double gap = fabs((double)setting[level] - config[walk->order[level]]);
        sum += (gap > 0) + gap / (double)swt_walk_parameter(walk, level)->value_count;
    }
    return sum;
}

void swt_backtracker_repair(SwtBacktracker *backtracker, GRand *random, SwtChoice *config)
{
    Search search = {.walk = backtracker->quick, .path = backtracker->path, .near = config};
    backtracker->quick->effort = REPAIR_EFFORT;
    descend(&search, 0, 0);
    if (search.found) {
        write_path(backtracker, 0, config);
        return;
    }
    /* Keeps the remembered settings growing for a caller that only repairs. */
    explore(backtracker, random, REPAIR_EFFORT);
    const SwtChoice *nearest = NULL;
    double least = INFINITY;
    for (size_t candidate = 0; !nearest || candidate < MIN(backtracker->found_count, REPAIR_CANDIDATES);
         candidate++) {
        const SwtChoice *setting = recall(backtracker, random);
        double gap = distance(backtracker->quick, setting, config);
        if (gap < least) {
            least = gap;
            nearest = setting;
        }
    }
    write_setting(backtracker, nearest, config);
}

bool swt_backtracker_complete(SwtBacktracker *backtracker, SwtChoice *config, size_t parameter,
                              SwtChoice from)
{
    Search search = {.walk = backtracker->ordered, .path = backtracker->path};
    gssize level = assign_before(backtracker->ordered, config, parameter);
    if (level < 0)
        return false;
    backtracker->ordered->effort = MOST_EFFORT;
    descend(&search, level, from);
    if (search.found)
        write_path(backtracker, parameter, config);
    return search.found;
}

typedef struct {
    SwtWalk *walk;
    GRand *random;
    bool counts_below;
    double count;
    SwtChoice picked;
} Tally;

static bool tally_value(void *data, size_t level, SwtChoice choice)
{
    Tally *tally = data;
    if (tally->counts_below && level + 1 < tally->walk->depth)
        return swt_walk_scan(tally->walk,
                             &(SwtScan){.level = level + 1, .visit = tally_value, .data = tally});
    tally->count++;
    if (!tally->counts_below && g_rand_double(tally->random) * tally->count < 1)
        tally->picked = choice;
    return true;
}

/* Knuth's estimate: the product of the numbers of choices that are open along one random path. */
static double estimate_once(SwtWalk *walk, size_t tail, GRand *random)
{
    double product = 1;
    for (size_t level = 0; level <= tail && product > 0; level++) {
        Tally tally = {.walk = walk, .random = random, .counts_below = level == tail};
        swt_walk_scan(walk, &(SwtScan){.level = level, .visit = tally_value, .data = &tally});
        swt_walk_assign(walk, level, tally.picked);
        product *= tally.count;
    }
    return product;
}

double swt_backtracker_estimate(SwtWalk *walk, gint64 deadline)
{
    size_t tail = walk->depth - 1, combinations = swt_walk_parameter(walk, tail)->value_count;
    while (tail > 0 && (combinations *= swt_walk_parameter(walk, tail - 1)->value_count) <= COUNTED_TAIL)
        tail--;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    double sum = 0;
    size_t descents = 0;
    do {
        walk->effort = MOST_EFFORT;
        sum += estimate_once(walk, tail, random);
        descents++;
    } while (g_get_monotonic_time() < deadline);
    return sum / (double)descents;
}
