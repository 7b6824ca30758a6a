#include "config.h"

#include "base/hash.h"
#include "base/installation.h"
#include "features/compilation.h"
#include "features/protocol.h"
#include "problem/source/options.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { CPU_SECONDS = 60, MAX_LOG_BYTES = 16384 };
#define COMPILER_BYTES ((rlim_t)2 << 30)

/* A pipe, a pair of sockets, and files in memory. Those before OWN_SOCKET are for the programs alone. */
enum {
    BITCODE_OUT,
    BITCODE_IN,
    SOURCE,
    ANALYSER_SOCKET,
    OWN_SOCKET,
    COMPILER_LOG,
    ANALYSER_LOG,
    DESCRIPTOR_COUNT
};

struct SwtCompilation {
    GPid compiler, analyser; /* 0 once it has been awaited */
    int descriptors[DESCRIPTOR_COUNT];
};

static char *analyser_path(void)
{
    return swt_private_file("swarmtune-analyse", NULL)
               ?: g_build_filename(swt_private_folder, "swarmtune-analyse", NULL);
}

bool swt_analyser_check(GError **error)
{
    g_autofree char *analyser = analyser_path();
    if (!*SWT_CLANG)
        return swt_fail(error, SWT_ERROR_MACHINE,
                        "this swarmtune was built without LLVM; install LLVM 15 or later, its clang and isl "
                        "(Debian: llvm-15-dev clang-15 libisl-dev), then configure and build again");
    const char *programs[] = {analyser, SWT_CLANG};
    for (size_t index = 0; index < G_N_ELEMENTS(programs); index++)
        if (!g_file_test(programs[index], G_FILE_TEST_IS_EXECUTABLE))
            return swt_fail(error, SWT_ERROR_MACHINE, "%s is missing, which analyses kernels with LLVM",
                            programs[index]);
    return true;
}

/* NVIDIA knows the keyword `asm`, and applications use it there. */
static GStrv compiler_words(const char *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, SWT_CLANG, "-x", "cl", "-target", "spir64", "-cl-std=CL1.2",
                            "-D__OPENCL_VERSION__=120", "-Dasm=__asm__", "-cl-kernel-arg-info", "-O1",
                            "-funroll-loops", "-Xclang", "-disable-llvm-passes", "-w", "-gline-tables-only",
                            "-fno-crash-diagnostics", "-emit-llvm", "-c", "-o", "-", "-", NULL);
    g_autoptr(GRegex) understood =
        g_regex_new("^-([DUI].|cl-(std=|single-precision-constant$|fast-relaxed-math$|finite-math-only$|"
                    "unsafe-math-optimizations$|no-signed-zeros$|mad-enable$))",
                    G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) given = swt_options_split(options);
    for (char **option = given; *option; option++) {
        g_autofree char *plain = g_shell_unquote(*option, NULL);
        if (g_regex_match(understood, *option, 0, NULL))
            g_strv_builder_add(words, plain ?: *option);
    }
    return g_strv_builder_end(words);
}

static void append_version(GString *identity, const char *program)
{
    GStatBuf status = {0};
    g_stat(program, &status);
    g_string_append_printf(identity, "%jd %jd %ld\n", (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

char *swt_compilation_key(const char *source, const char *options)
{
    g_autoptr(GString) identity = g_string_new(swt_hash_text(source).text);
    g_autofree char *analyser = analyser_path();
    g_auto(GStrv) words = compiler_words(options);
    append_version(identity, SWT_CLANG);
    append_version(identity, analyser);
    for (char **word = words; *word; word++)
        g_string_append_printf(identity, "\n%zu %s", strlen(*word), *word);
    return g_strdup(swt_hash_text(identity->str).text);
}

static void limit_child(G_GNUC_UNUSED gpointer data)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* Macros that expand without end would otherwise fill the machine's memory. */
static void limit_compiler(gpointer data)
{
    limit_child(data);
    setrlimit(RLIMIT_DATA, &(struct rlimit){COMPILER_BYTES, COMPILER_BYTES});
}

/* The two start together, so that the analyser loads LLVM while clang compiles. */
static bool start_programs(SwtCompilation *compilation, const char *options, GError **error)
{
    const int *own = compilation->descriptors;
    g_auto(GStrv) compiler = compiler_words(options);
    g_autofree char *analyser = analyser_path();
    return g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)compiler, NULL,
                                            G_SPAWN_DO_NOT_REAP_CHILD, limit_compiler, NULL, own[SOURCE],
                                            own[BITCODE_IN], own[COMPILER_LOG], NULL, NULL, 0,
                                            &compilation->compiler, NULL, NULL, NULL, error) &&
           g_spawn_async_with_pipes_and_fds(NULL, (const char *const[]){analyser, SWT_ANALYSER_WORD, NULL},
                                            NULL, G_SPAWN_DO_NOT_REAP_CHILD, limit_child, NULL,
                                            own[ANALYSER_SOCKET], own[ANALYSER_SOCKET], own[ANALYSER_LOG],
                                            &own[BITCODE_OUT], &(int){SWT_BITCODE_DESCRIPTOR}, 1,
                                            &compilation->analyser, NULL, NULL, NULL, error);
}

static void close_descriptors(SwtCompilation *compilation, int end)
{
    for (int *descriptor = compilation->descriptors; descriptor < compilation->descriptors + end;
         descriptor++) {
        if (*descriptor >= 0)
            close(*descriptor);
        *descriptor = -1;
    }
}

/* Assembly for NVIDIA names kinds of registers that clang does not know here. */
static char *with_plain_registers(const char *source)
{
    if (!strstr(source, "asm"))
        return g_strdup(source);
    g_autoptr(GRegex) operand = g_regex_new("([:,]\\s*\"[=+]?)[cdfhl](\"\\s*\\()", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(operand, source, -1, 0, "\\1r\\2", 0, NULL) ?: g_strdup(source);
}

SwtCompilation *swt_compilation_start(const char *source, const char *options, GError **error)
{
    g_autoptr(SwtCompilation) compilation = g_new0(SwtCompilation, 1);
    int *own = memset(compilation->descriptors, -1, sizeof compilation->descriptors);
    bool is_ready = g_unix_open_pipe(&own[BITCODE_OUT], FD_CLOEXEC, NULL) &&
                    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, &own[ANALYSER_SOCKET]) == 0;
    for (int index = 0; is_ready && index < DESCRIPTOR_COUNT; index++) {
        if (own[index] < 0)
            own[index] = memfd_create("analysis", MFD_CLOEXEC);
        is_ready = own[index] >= 0;
    }
    g_autofree char *text = with_plain_registers(source);
    ssize_t length = (ssize_t)strlen(text);
    if (!is_ready || pwrite(own[SOURCE], text, length, 0) != length) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE, "cannot start clang: %s", g_strerror(errno));
        return NULL;
    }
    if (!start_programs(compilation, options, error))
        return NULL;
    close_descriptors(compilation, OWN_SOCKET);
    return g_steal_pointer(&compilation);
}

static int await(GPid *child)
{
    int status = 0;
    while (*child && waitpid(*child, &status, 0) < 0 && errno == EINTR)
        continue;
    *child = 0;
    return status;
}

void swt_compilation_free(SwtCompilation *compilation)
{
    if (!compilation)
        return;
    close_descriptors(compilation, DESCRIPTOR_COUNT);
    await(&compilation->compiler);
    await(&compilation->analyser);
    g_free(compilation);
}

static char *read_log(int descriptor)
{
    char bytes[MAX_LOG_BYTES];
    ssize_t count = pread(descriptor, bytes, sizeof bytes, 0);
    return g_strstrip(g_utf8_make_valid(bytes, MAX(count, 0)));
}

static void blame(const char *program, int status, const char *log, SwtErrorCode code, GError **error)
{
    if ((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) || strstr(log, "LLVM ERROR: out of memory"))
        g_set_error(error, SWT_ERROR, code, "%s ran out of memory, or of its %d s", program, CPU_SECONDS);
    else
        g_set_error(error, SWT_ERROR, code, "%s fails:\n%s", program,
                    WIFSIGNALED(status) && !*log ? g_strsignal(WTERMSIG(status)) : log);
}

/* The analyser has ended without an answer, by a fault of its own or for want of bitcode. */
static cJSON *explain_silence(SwtCompilation *compilation, GError **error)
{
    close_descriptors(compilation, COMPILER_LOG);
    int compiled = await(&compilation->compiler), analysed = await(&compilation->analyser);
    /* Both are 0 in a program that ignores SIGCHLD. Then the logs tell. */
    bool is_clang = compiled || analysed
                        ? compiled != 0 && WIFEXITED(analysed) && WEXITSTATUS(analysed) == EXIT_FAILURE
                        : lseek(compilation->descriptors[COMPILER_LOG], 0, SEEK_END) > 0;
    g_autofree char *log = read_log(compilation->descriptors[is_clang ? COMPILER_LOG : ANALYSER_LOG]);
    if (is_clang && WIFEXITED(compiled) && g_regex_match_simple(":\\d+:\\d+: (fatal )?error: ", log, 0, 0)) {
        cJSON *answer = cJSON_CreateObject();
        swt_json_add_text(answer, "errors", log);
        return answer;
    }
    if (is_clang)
        blame("clang", compiled, log, SWT_ERROR_INPUT, error);
    else
        blame("swarmtune-analyse", analysed, log, SWT_ERROR_MACHINE, error);
    return NULL;
}

cJSON *swt_compilation_ask(SwtCompilation *compilation, const char *request, GError **error)
{
    int socket = compilation->descriptors[OWN_SOCKET];
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    bool is_open =
        TEMP_FAILURE_RETRY(send(socket, line, strlen(line), MSG_NOSIGNAL)) == (ssize_t)strlen(line);
    while (is_open && (answer->len == 0 || answer->str[answer->len - 1] != '\n')) {
        char bytes[BUFSIZ];
        ssize_t count = TEMP_FAILURE_RETRY(read(socket, bytes, sizeof bytes));
        is_open = count > 0;
        g_string_append_len(answer, bytes, MAX(count, 0));
    }
    return is_open ? swt_json_parse(answer->str, answer->len, "the analyser's answer", error)
                   : explain_silence(compilation, error);
}
