/* What the three parts of a team share: team.c is its interface and talks with the agents, dispatch.c decides
 * who gets which configuration, and acceptance.c which answers count. */
#pragma once

#include "measure/cluster/team.h"

typedef struct SwtAssignment SwtAssignment;

typedef struct {
    bool has_baseline;
    const SwtAssignment
        *goes_first; /* becomes the baseline if it runs; the others of the class wait for it */
} SwtTeamClass;

/* A configuration that one or more members are given. */
struct SwtAssignment {
    size_t ticket;
    size_t id; /* the caller's, if it `is_wanted` */
    bool is_wanted;
    SwtEffort effort;
    SwtChoice *config;
    SwtTeamClass *class; /* NULL where no baseline is needed */
    bool went_first;
    size_t holders, copies; /* members that have it now, and that were ever given it */
    gint64 sent_us;         /* when the first was */
    bool is_done, has_succeeded;
    double time_ms;
};

typedef struct {
    SwtMemberDevice site;
    SwtDeviceInfo device;
    int socket; /* -1 once it has left */
    enum { SWT_MEMBER_LOADING, SWT_MEMBER_LOADED, SWT_MEMBER_OPENING, SWT_MEMBER_OPEN } state;
    SwtDemand demand;
    size_t sent, answered;
    GPtrArray *held;                  /* SwtAssignment */
    const SwtAssignment *calibration; /* the latest that it was given */
    guint baselines_known;            /* of the team's */
    GArray *tasks, *configs;          /* about to be sent */
} SwtMember;

/* The calibration's first failure, which may be the fault of the member. */
typedef struct {
    SwtMember *member; /* NULL when there is none */
    SwtTrial trial;
    gint64 since_us;
} SwtSuspicion;

struct SwtTeam {
    SwtEvaluator evaluator;
    SwtNotes notes;
    GBytes *packed;
    GBytes *resized; /* the problem, once it was opened again; else NULL */
    GStrv files;
    GPtrArray *members;
    GArray *features; /* NULL until a member has loaded the target */
    GArray *records;  /* where the answer to a consultation goes, while one is awaited */

    const SwtProblem *problem; /* NULL until it is open */
    SwtEvaluatorSettings settings;
    SwtPace pace;
    GPtrArray *assignments;  /* all, by ticket */
    GQueue waiting, running; /* SwtAssignment: those that no member has, and those that one has */
    GQueue finished;         /* SwtEvaluation */
    size_t outstanding;
    GHashTable *classes;
    GPtrArray *baselines;       /* SwtAssignment, in the order of their adoption */
    SwtAssignment *calibration; /* NULL after one failed, until a configuration succeeds */
    SwtSuspicion suspicion;
    double turnaround_us; /* of a typical assignment; 0 until one is done */
    SwtMember *finalist;  /* the only member left after starting afresh */
    bool owes_fresh_start;
};

static inline SwtMember *member_at(const SwtTeam *team, guint index)
{
    return index < team->members->len ? team->members->pdata[index] : NULL;
}

static inline bool is_at_work(const SwtMember *member)
{
    return member->socket >= 0 && member->state == SWT_MEMBER_OPEN;
}

/* Hangs up, and gives what only this member held to the others. */
void swt_team_release(SwtTeam *team, SwtMember *member);

/* The same, for a reason that is noted. Fails with it where it is the input's fault, or no member is left. */
bool swt_team_leave_out(SwtTeam *team, SwtMember *member, SwtErrorCode code, const char *reason,
                        GError **error);

/* How many more configurations the member wants. */
size_t swt_dispatch_credit(const SwtTeam *team, const SwtMember *member);

/* Sends the members what they can start on. */
void swt_dispatch(SwtTeam *team);

/* Takes an assignment from a member. One that is not done, and that no other holds, waits again. */
void swt_dispatch_take_back(SwtTeam *team, SwtMember *member, SwtAssignment *assignment);

/* Makes a right configuration its class's baseline, unless the class has one. */
void swt_acceptance_adopt(SwtTeam *team, SwtAssignment *assignment);

/* Takes over a member's trial. */
bool swt_acceptance_receive(SwtTeam *team, SwtMember *member, SwtAssignment *assignment, SwtTrial *trial,
                            GError **error);

/* Accepts the calibration's failure once no second opinion can be expected. */
void swt_acceptance_review(SwtTeam *team);
