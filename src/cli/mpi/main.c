/* swarmtune-mpi: rank 0 runs the command, with the devices of all ranks. */
#include "cli/main.h"
#include "cli/command.h"
#include "cli/mpi/binding.h"
#include "cli/mpi/relay.h"

#include <mpi.h>
#include <sys/resource.h>

static volatile sig_atomic_t termination; /* the signal */

typedef struct {
    int count;
    char **words;
    SwtRelay *relay;
    int status;
} Command;

static gpointer run_command(gpointer data)
{
    Command *command = data;
    SwtCluster *cluster = swt_cluster_new(swt_relay_network(command->relay), swt_command_notes);
    command->status = swt_main(command->count, command->words, cluster);
    swt_cluster_free(cluster);
    swt_relay_dismiss(command->relay);
    return NULL;
}

static int lead(int count, char **words, SwtRelay *relay)
{
    /* Each device takes up to four descriptors. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    Command command = {count, words, relay, EXIT_FAILURE};
    GThread *thread = g_thread_new("command", run_command, &command);
    bool has_parted = swt_relay_run(relay, &termination);
    g_thread_join(thread);
    if (!has_parted) {
        swt_command_note("warning: a rank does not answer, so the job is aborted; the results are stored");
        MPI_Abort(MPI_COMM_WORLD, command.status);
    }
    return command.status;
}

static void note_termination(int number)
{
    termination = number;
}

/* A rank that is told to end removes its folders first. */
static int follow(SwtRelay *relay)
{
    struct sigaction action = {.sa_handler = note_termination, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bool has_parted = swt_relay_run(relay, &termination);
    swt_relay_await(relay);
    if (!has_parted && termination)
        raise(termination);
    if (!has_parted)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    return EXIT_SUCCESS;
}

/* Texts of help need no MPI. */
static bool stands_alone(int count, char **words)
{
    const char *const *all = (const char *const *)words;
    return count < 2 || words[1][0] == '-' || g_str_equal(words[1], "help") ||
           g_strv_contains(all, "--help") || g_strv_contains(all, "-h");
}

int main(int count, char **words)
{
    if (stands_alone(count, words))
        return swt_main(count, words, NULL);
    swt_binding_settle();
    int level = MPI_THREAD_SINGLE, rank = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    g_autoptr(GError) error = NULL;
    SwtRelay *relay = level >= MPI_THREAD_FUNNELED ? swt_relay_new(&error) : NULL;
    if (!relay) {
        swt_command_note("%s", error ? error->message : "this MPI library allows no threads");
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    int status = rank == 0 ? lead(count, words, relay) : follow(relay);
    swt_relay_free(relay);
    MPI_Finalize();
    return status;
}
