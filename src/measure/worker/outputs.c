#include "measure/worker/outputs.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 128 }; /* of the widest vector */

/* A notice has the file's path, and one of these for each argument. */
typedef struct {
    size_t offset, bytes;
} Place;

static bool fill_file(const SwtBuffers *buffers, const Place *places, int file, size_t size, GError **error)
{
    char *memory = ftruncate(file, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        return swt_fail(error, SWT_ERROR_MACHINE, "cannot share the outputs: %s", g_strerror(errno));
    bool is_read = true;
    for (size_t index = 0; is_read && index < buffers->count; index++)
        is_read = !places[index].bytes ||
                  swt_device_read(buffers->device, buffers->buffers[index].whole, SWT_GUARD_BYTES,
                                  places[index].bytes, memory + places[index].offset, error);
    munmap(memory, size);
    return is_read;
}

bool swt_outputs_show(const SwtBuffers *buffers, SwtBench *bench, SwtTrial *trial, GError **error)
{
    SwtStopwatch *stopwatch = &bench->stopwatch;
    g_autofree Place *places = g_new(Place, buffers->count);
    size_t size = ALIGNMENT;
    for (size_t index = 0; index < buffers->count; index++) {
        const SwtBuffer *buffer = &buffers->buffers[index];
        bool is_shown = bench->settings.shown_outputs & swt_argument_bit(index) && buffer->whole &&
                        swt_buffer_is_writable(buffer);
        places[index] = (Place){size, is_shown ? buffer->argument->bytes : 0};
        size += (places[index].bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    swt_stopwatch_announce(stopwatch, SWT_ACTIVITY_VERIFYING);
    int file = memfd_create("swarmtune", MFD_CLOEXEC);
    bool is_filled = fill_file(buffers, places, file, size, error);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    SwtMessage notice = {SWT_NOTICE_OUTPUTS,
                         {swt_text_part(path), {places, buffers->count * sizeof *places}}};
    g_auto(SwtMessage) answer = {0};
    if (is_filled &&
        !(swt_message_send(stopwatch->socket, &notice) && swt_message_receive(stopwatch->socket, &answer)))
        _exit(EXIT_FAILURE);
    close(file);
    if (answer.parts[0].size)
        swt_trial_fail(trial, SWT_STATUS_WRONG_RESULT, SWT_PHASE_VERIFY, "%s",
                       (const char *)answer.parts[0].data);
    return is_filled;
}

void swt_outputs_inspect(const SwtMessage *notice, int socket, SwtInspector inspector,
                         const SwtChoice *config)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(notice->parts[0].data ?: "", false, NULL);
    g_autoptr(GBytes) all = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    const Place *places = notice->parts[1].data;
    for (size_t index = 0; all && index < notice->parts[1].size / sizeof *places; index++)
        g_ptr_array_add(outputs, g_bytes_new_from_bytes(all, places[index].offset, places[index].bytes));
    g_autofree char *objection =
        all ? inspector.inspect(config, outputs, inspector.data) : g_strdup("its outputs cannot be read");
    swt_message_send(socket, &(SwtMessage){SWT_ANSWER_DONE, {swt_text_part(objection)}});
}
