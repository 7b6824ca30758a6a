#include "measure/cluster/arbiter.h"

#include "measure/turns.h"
#include "measure/worker/message.h"

#include <glib-unix.h>
#include <poll.h>

/* A pool that others wait for, and that is silent for this long, is frozen. They go on without it. */
enum { PATIENCE_US = 5 * SWT_TURNS_BEAT_US };

typedef struct {
    int socket;
    SwtRankPlace place;
    bool is_processor;
    GPtrArray *neighbours; /* the parties on its cores */
    bool is_present;       /* it has spoken, and has not fallen silent since */
    gint64 silent_since_us;
    SwtTurnRequest request;
    SwtTurnDecision decision;
    guint64 claim; /* the turn for which its neighbours are hushed, or 0 */
    gint64 granted_us, asked_us;
    gint64 owed_until_us; /* a GPU is not hushed before then */
} Party;

struct SwtArbiter {
    int door[2]; /* a pipe that brings new parties, by their addresses */
    GThread *thread;
    GPtrArray *parties;
    guint64 hushes;
};

static void free_party(gpointer data)
{
    Party *party = data;
    close(party->socket);
    g_ptr_array_unref(party->neighbours);
    g_free(party);
}

static void add_party(SwtArbiter *arbiter, Party *party)
{
    for (guint index = 0; index < arbiter->parties->len; index++) {
        Party *other = arbiter->parties->pdata[index];
        if (!swt_places_share_cores(&party->place, &other->place))
            continue;
        g_ptr_array_add(party->neighbours, other);
        g_ptr_array_add(other->neighbours, party);
    }
    g_ptr_array_add(arbiter->parties, party);
}

static void remove_party(SwtArbiter *arbiter, Party *party)
{
    for (guint index = 0; index < party->neighbours->len; index++)
        g_ptr_array_remove(((Party *)party->neighbours->pdata[index])->neighbours, party);
    g_ptr_array_remove(arbiter->parties, party);
}

static Party *neighbour_at(const Party *party, guint index)
{
    return index < party->neighbours->len ? party->neighbours->pdata[index] : NULL;
}

static void end_claim(Party *party, gint64 now_us)
{
    Party *other = NULL;
    for (guint index = 0; party->decision.granted == party->claim && (other = neighbour_at(party, index));
         index++)
        if (!other->is_processor)
            other->owed_until_us = now_us + (now_us - party->granted_us);
    party->claim = 0;
}

static bool listen_to(Party *party, gint64 now_us)
{
    g_auto(SwtMessage) message = {0};
    guint64 asked = party->request.asking;
    if (!swt_message_receive(party->socket, &message) ||
        !swt_message_record(&message, 0, &party->request, sizeof party->request))
        return false;
    party->is_present = true;
    party->silent_since_us = now_us;
    if (party->request.asking != asked)
        party->asked_us = now_us;
    if (party->claim && party->claim != party->request.asking)
        end_claim(party, now_us);
    return true;
}

static bool is_waiting(const Party *party)
{
    return party->is_present && party->request.asking && !party->claim;
}

static bool owes_obedience(const Party *party)
{
    return party->is_present && party->decision.pause && party->request.paused != party->decision.pause;
}

/* When a waiting party can claim its turn, as things stand. */
static gint64 earliest_claim_us(const Party *party)
{
    gint64 time_us = 0;
    const Party *other = NULL;
    for (guint index = 0; (other = neighbour_at(party, index)); index++) {
        if (other->claim || (is_waiting(other) && other->asked_us < party->asked_us))
            return G_MAXINT64;
        time_us = MAX(time_us, other->owed_until_us);
    }
    return time_us;
}

static void announce(Party *party, gint64 now_us)
{
    party->silent_since_us = now_us;
    swt_message_send(party->socket, &(SwtMessage){SWT_FIRST_OTHER_KIND, {SWT_PART(party->decision)}});
}

static void hush_as_needed(SwtArbiter *arbiter, Party *party, gint64 now_us)
{
    bool must_hush = false;
    for (guint index = 0; neighbour_at(party, index); index++)
        must_hush |= neighbour_at(party, index)->claim != 0;
    if (!party->is_present || must_hush == (party->decision.pause != 0))
        return;
    party->decision.pause = must_hush ? ++arbiter->hushes : 0;
    announce(party, now_us);
}

static void grant_if_quiet(Party *party, gint64 now_us)
{
    if (!party->claim || party->decision.granted == party->claim)
        return;
    for (guint index = 0; neighbour_at(party, index); index++)
        if (owes_obedience(neighbour_at(party, index)))
            return;
    party->decision.granted = party->claim;
    party->granted_us = now_us;
    announce(party, now_us);
}

static gint64 giving_up_us(const Party *party)
{
    return party->claim || owes_obedience(party) ? party->silent_since_us + PATIENCE_US : G_MAXINT64;
}

/* Returns when to rule again if nobody speaks. */
static gint64 rule(SwtArbiter *arbiter, gint64 now_us)
{
    Party **parties = (Party **)arbiter->parties->pdata;
    guint count = arbiter->parties->len;
    for (guint index = 0; index < count; index++) {
        if (giving_up_us(parties[index]) > now_us)
            continue;
        parties[index]->is_present = false;
        parties[index]->claim = 0;
    }
    gint64 next_us = G_MAXINT64;
    for (guint index = 0; index < count; index++) {
        gint64 claim_us = is_waiting(parties[index]) ? earliest_claim_us(parties[index]) : G_MAXINT64;
        if (claim_us <= now_us)
            parties[index]->claim = parties[index]->request.asking;
        else
            next_us = MIN(next_us, claim_us);
    }
    for (guint index = 0; index < count; index++)
        hush_as_needed(arbiter, parties[index], now_us);
    for (guint index = 0; index < count; index++) {
        grant_if_quiet(parties[index], now_us);
        next_us = MIN(next_us, giving_up_us(parties[index]));
    }
    return next_us;
}

/* Returns false once the door is closed. */
static bool wait_and_listen(SwtArbiter *arbiter, gint64 until_us)
{
    guint count = arbiter->parties->len;
    g_autofree struct pollfd *sockets = g_new(struct pollfd, count + 1);
    for (guint index = 0; index < count; index++)
        sockets[index] = (struct pollfd){((Party *)arbiter->parties->pdata[index])->socket, POLLIN, 0};
    sockets[count] = (struct pollfd){arbiter->door[0], POLLIN, 0};
    gint64 wait_ms = (until_us - g_get_monotonic_time()) / 1000 + 1;
    poll(sockets, count + 1, (int)CLAMP(wait_ms, 0, G_MAXINT));
    for (guint index = count; index-- > 0;)
        if (sockets[index].revents && !listen_to(arbiter->parties->pdata[index], g_get_monotonic_time()))
            remove_party(arbiter, arbiter->parties->pdata[index]);
    if (!sockets[count].revents)
        return true;
    Party *party = NULL;
    if (read(arbiter->door[0], &party, sizeof party) != sizeof party)
        return false;
    add_party(arbiter, party);
    return true;
}

static gpointer preside(gpointer arbiter)
{
    while (wait_and_listen(arbiter, rule(arbiter, g_get_monotonic_time())))
        continue;
    return NULL;
}

SwtArbiter *swt_arbiter_new(GError **error)
{
    g_autofree SwtArbiter *arbiter = g_new0(SwtArbiter, 1);
    if (!g_unix_open_pipe(arbiter->door, FD_CLOEXEC, error))
        return NULL;
    arbiter->parties = g_ptr_array_new_with_free_func(free_party);
    arbiter->thread = g_thread_new("arbiter", preside, arbiter);
    return g_steal_pointer(&arbiter);
}

void swt_arbiter_free(SwtArbiter *arbiter)
{
    close(arbiter->door[1]);
    g_thread_join(arbiter->thread);
    close(arbiter->door[0]);
    g_ptr_array_unref(arbiter->parties);
    g_free(arbiter);
}

void swt_arbiter_admit(SwtArbiter *arbiter, const SwtRankedDevice *ranked, int socket)
{
    Party *party = g_new(Party, 1);
    *party = (Party){socket, ranked->place, ranked->device.is_processor, .neighbours = g_ptr_array_new()};
    if (write(arbiter->door[1], &party, sizeof party) != sizeof party)
        free_party(party);
}
