#include "cli/mpi/relay.h"

#include "measure/cluster/agent.h"

#include <errno.h>
#include <glib-unix.h>
#include <mpi.h>
#include <poll.h>
#include <sys/socket.h>

enum {
    TAG = 1,
    PACKET_DATA_BYTES = 256 << 10,
    LEAST_PAUSE_US = 50,
    LONGEST_PAUSE_US = 4000,
    GRACE_US = 2000000, /* mpirun kills rank 0 as soon as another has ended, so they wait for it */
    FAREWELL_US = 10000000,
    PAUSES_IN_SILENCE = 8, /* a pause lasts this part of the silence so far */
};

/* A line's two sockets are the channels `number` and `number + 1`. */
typedef struct {
    enum { PACKET_DIAL, PACKET_DATA, PACKET_HANG_UP, PACKET_DISMISS } kind;
    guint32 number;
} Header;

typedef struct {
    Header header;
    guint8 data[PACKET_DATA_BYTES];
} Packet;

typedef struct {
    guint32 number;
    int rank, socket;
    GByteArray *backlog; /* what the socket has not taken yet */
    bool is_ending;      /* the far side has hung up */
} Channel;

typedef struct {
    int rank;
    SwtLine line;
} Call;

struct SwtRelay {
    SwtNetwork network;
    int rank;
    int door[2];          /* a pipe that brings calls from other threads; closing it dismisses the ranks */
    GHashTable *channels; /* by number */
    GAsyncQueue *agents;
    guint32 next_number;
    /* Rank 0's peers are the ranks from 1 on, and theirs is rank 0. One receive is posted for each. */
    int peer_count;
    Packet *inboxes;
    MPI_Request *receives;
    GArray *sends;      /* MPI_Request */
    GPtrArray *buffers; /* of the requests */
    Packet outbox;
    gint64 active_us; /* when something last happened */
    bool is_dismissed;
};

static int rank_of_peer(const SwtRelay *relay, int peer)
{
    return relay->rank == 0 ? peer + 1 : 0;
}

/* Sends the header with the first `size` bytes of the outbox's data. */
static void post(SwtRelay *relay, int rank, Header header, size_t size)
{
    relay->outbox.header = header;
    void *buffer = g_memdup2(&relay->outbox, sizeof header + size);
    g_ptr_array_add(relay->buffers, buffer);
    g_array_set_size(relay->sends, relay->buffers->len);
    MPI_Isend(buffer, (int)(sizeof header + size), MPI_BYTE, rank, TAG, MPI_COMM_WORLD,
              &g_array_index(relay->sends, MPI_Request, relay->sends->len - 1));
    relay->active_us = g_get_monotonic_time();
}

static void await_packet(SwtRelay *relay, int peer)
{
    MPI_Irecv(&relay->inboxes[peer], sizeof(Packet), MPI_BYTE, rank_of_peer(relay, peer), TAG, MPI_COMM_WORLD,
              &relay->receives[peer]);
}

static void free_channel(gpointer data)
{
    Channel *channel = data;
    close(channel->socket);
    g_byte_array_unref(channel->backlog);
    g_free(channel);
}

static void add_channels(SwtRelay *relay, int rank, guint32 number, SwtLine line)
{
    const int sockets[] = {line.orders, line.turns};
    for (guint32 index = 0; index < G_N_ELEMENTS(sockets); index++) {
        Channel *channel = g_new(Channel, 1);
        *channel = (Channel){number + index, rank, sockets[index], g_byte_array_new(), false};
        g_hash_table_insert(relay->channels, GUINT_TO_POINTER(channel->number), channel);
    }
}

static void answer_call(SwtRelay *relay, guint32 number)
{
    SwtLine line;
    if (swt_agent_start(relay->agents, &line, NULL)) {
        add_channels(relay, 0, number, line);
        return;
    }
    post(relay, 0, (Header){PACKET_HANG_UP, number}, 0);
    post(relay, 0, (Header){PACKET_HANG_UP, number + 1}, 0);
}

static void flush_backlog(SwtRelay *relay, Channel *channel)
{
    GByteArray *backlog = channel->backlog;
    ssize_t count = send(channel->socket, backlog->data, backlog->len, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0 || (errno != EAGAIN && errno != EINTR))
        g_byte_array_remove_range(backlog, 0, count >= 0 ? (guint)count : backlog->len);
    if (channel->is_ending && backlog->len == 0)
        g_hash_table_remove(relay->channels, GUINT_TO_POINTER(channel->number));
}

static void deliver(SwtRelay *relay, const Packet *packet, size_t size)
{
    Channel *channel = g_hash_table_lookup(relay->channels, GUINT_TO_POINTER(packet->header.number));
    relay->active_us = g_get_monotonic_time();
    if (packet->header.kind == PACKET_DISMISS) {
        relay->is_dismissed = true;
    } else if (packet->header.kind == PACKET_DIAL) {
        answer_call(relay, packet->header.number);
    } else if (channel) {
        g_byte_array_append(channel->backlog, packet->data, size);
        channel->is_ending = packet->header.kind == PACKET_HANG_UP;
        flush_backlog(relay, channel);
    }
}

/* A dismissal is the last packet in each direction: a rank answers it in kind. So no receive stays posted. */
static void receive_packets(SwtRelay *relay)
{
    /* A test that finds nothing may still make the progress that lets the next find something. */
    for (int misses = 0; misses < 2;) {
        int peer = MPI_UNDEFINED, is_complete = 0, size = 0;
        MPI_Status status;
        MPI_Testany(relay->peer_count, relay->receives, &peer, &is_complete, &status);
        if (peer == MPI_UNDEFINED) {
            misses++;
            continue;
        }
        MPI_Get_count(&status, MPI_BYTE, &size);
        deliver(relay, &relay->inboxes[peer], size - sizeof(Header));
        if (relay->inboxes[peer].header.kind != PACKET_DISMISS)
            await_packet(relay, peer);
    }
}

static void reap_sends(SwtRelay *relay)
{
    if (relay->sends->len == 0)
        return;
    g_autofree int *finished = g_new(int, relay->sends->len);
    int count = 0;
    MPI_Testsome((int)relay->sends->len, (MPI_Request *)relay->sends->data, &count, finished,
                 MPI_STATUSES_IGNORE);
    for (guint index = relay->sends->len; count > 0 && index-- > 0;) {
        if (g_array_index(relay->sends, MPI_Request, index) != MPI_REQUEST_NULL)
            continue;
        g_array_remove_index_fast(relay->sends, index);
        g_ptr_array_remove_index_fast(relay->buffers, index);
        relay->active_us = g_get_monotonic_time();
    }
}

static void take_call(SwtRelay *relay)
{
    Call call;
    relay->is_dismissed = read(relay->door[0], &call, sizeof call) != sizeof call;
    if (relay->is_dismissed)
        return;
    add_channels(relay, call.rank, relay->next_number, call.line);
    post(relay, call.rank, (Header){PACKET_DIAL, relay->next_number}, 0);
    relay->next_number += 2;
}

static void serve_channel(SwtRelay *relay, Channel *channel, short events)
{
    if (events == POLLOUT) {
        flush_backlog(relay, channel);
        return;
    }
    ssize_t count = recv(channel->socket, relay->outbox.data, PACKET_DATA_BYTES, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    post(relay, channel->rank, (Header){count > 0 ? PACKET_DATA : PACKET_HANG_UP, channel->number},
         MAX(count, 0));
    if (count <= 0)
        g_hash_table_remove(relay->channels, GUINT_TO_POINTER(channel->number));
}

static struct timespec choose_pause(const SwtRelay *relay)
{
    gint64 silence_us = g_get_monotonic_time() - relay->active_us;
    return (struct timespec){0,
                             1000 * CLAMP(silence_us / PAUSES_IN_SILENCE, LEAST_PAUSE_US, LONGEST_PAUSE_US)};
}

static void serve_sockets(SwtRelay *relay)
{
    guint count = g_hash_table_size(relay->channels);
    g_autofree struct pollfd *sockets = g_new(struct pollfd, count + 1);
    g_autofree Channel **channels = g_new(Channel *, count + 1);
    GHashTableIter all;
    g_hash_table_iter_init(&all, relay->channels);
    for (guint index = 0; g_hash_table_iter_next(&all, NULL, (gpointer *)&channels[index]); index++)
        sockets[index] = (struct pollfd){channels[index]->socket,
                                         POLLIN | (channels[index]->backlog->len ? POLLOUT : 0), 0};
    sockets[count] = (struct pollfd){relay->door[0], POLLIN, 0};
    struct timespec pause = choose_pause(relay);
    if (ppoll(sockets, count + 1, &pause, NULL) <= 0)
        return;
    for (guint index = 0; index < count; index++)
        if (sockets[index].revents)
            serve_channel(relay, channels[index], sockets[index].revents);
    if (sockets[count].revents)
        take_call(relay);
}

static bool has_traffic(const SwtRelay *relay)
{
    for (int peer = 0; peer < relay->peer_count; peer++)
        if (relay->receives[peer] != MPI_REQUEST_NULL)
            return true;
    return relay->sends->len > 0;
}

bool swt_relay_run(SwtRelay *relay, const volatile sig_atomic_t *is_terminated)
{
    for (gint64 calm_us = g_get_monotonic_time(); !relay->is_dismissed;) {
        if (!*is_terminated)
            calm_us = g_get_monotonic_time();
        else if (g_get_monotonic_time() > calm_us + GRACE_US)
            break;
        serve_sockets(relay);
        reap_sends(relay);
        receive_packets(relay);
    }
    g_hash_table_remove_all(relay->channels);
    if (!relay->is_dismissed)
        return false;
    for (int peer = 0; peer < relay->peer_count; peer++)
        post(relay, rank_of_peer(relay, peer), (Header){PACKET_DISMISS, 0}, 0);
    gint64 end_us = g_get_monotonic_time() + FAREWELL_US;
    while (has_traffic(relay) && g_get_monotonic_time() < end_us) {
        struct timespec pause = choose_pause(relay);
        nanosleep(&pause, NULL);
        reap_sends(relay);
        receive_packets(relay);
    }
    return !has_traffic(relay);
}

static bool dial(SwtNetwork *network, size_t rank, SwtLine *line, GError **error)
{
    Call call = {.rank = (int)rank};
    if (!swt_line_open(line, &call.line, error))
        return false;
    if (write(((SwtRelay *)network)->door[1], &call, sizeof call) != sizeof call)
        swt_line_close(call.line); /* which the caller sees as a lost connection */
    return true;
}

SwtRelay *swt_relay_new(GError **error)
{
    g_autofree SwtRelay *relay = g_new0(SwtRelay, 1);
    if (!g_unix_open_pipe(relay->door, FD_CLOEXEC, error))
        return NULL;
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &relay->rank);
    relay->agents = g_async_queue_new();
    relay->network = (SwtNetwork){size, dial};
    relay->channels = g_hash_table_new_full(NULL, NULL, NULL, free_channel);
    relay->peer_count = relay->rank == 0 ? size - 1 : 1;
    relay->inboxes = g_new(Packet, relay->peer_count);
    relay->receives = g_new(MPI_Request, relay->peer_count);
    relay->sends = g_array_new(false, false, sizeof(MPI_Request));
    relay->buffers = g_ptr_array_new_with_free_func(g_free);
    relay->active_us = g_get_monotonic_time();
    for (int peer = 0; peer < relay->peer_count; peer++)
        await_packet(relay, peer);
    return g_steal_pointer(&relay);
}

void swt_relay_await(SwtRelay *relay)
{
    swt_agents_await(relay->agents);
}

void swt_relay_free(SwtRelay *relay)
{
    g_async_queue_unref(relay->agents);
    close(relay->door[0]);
    if (relay->door[1] >= 0)
        close(relay->door[1]);
    g_hash_table_unref(relay->channels);
    g_array_unref(relay->sends);
    g_ptr_array_unref(relay->buffers);
    g_free(relay->inboxes);
    g_free(relay->receives);
    g_free(relay);
}

SwtNetwork *swt_relay_network(SwtRelay *relay)
{
    return &relay->network;
}

void swt_relay_dismiss(SwtRelay *relay)
{
    close(relay->door[1]);
    relay->door[1] = -1;
}
