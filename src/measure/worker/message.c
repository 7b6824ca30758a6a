#include "measure/worker/message.h"

#include <errno.h>
#include <sys/socket.h>

#define MAX_PART_BYTES ((size_t)1 << 30)

typedef struct {
    size_t kind;
    size_t sizes[SWT_MESSAGE_PARTS];
} Header;

SwtPart swt_text_part(const char *text)
{
    return (SwtPart){text, text ? strlen(text) + 1 : 0};
}

bool swt_message_send(int socket, const SwtMessage *message)
{
    Header header = {.kind = message->kind};
    for (size_t part = 0; part < SWT_MESSAGE_PARTS; part++)
        header.sizes[part] = message->parts[part].size;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&header, sizeof header);
    for (size_t part = 0; part < SWT_MESSAGE_PARTS; part++)
        g_byte_array_append(bytes, message->parts[part].data, message->parts[part].size);

    for (size_t done = 0; done < bytes->len;) {
        ssize_t count = send(socket, bytes->data + done, bytes->len - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

static bool receive_all(int socket, void *target, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, (char *)target + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += MAX(count, 0);
    }
    return true;
}

bool swt_message_receive(int socket, SwtMessage *message)
{
    *message = (SwtMessage){0};
    Header header;
    if (!receive_all(socket, &header, sizeof header) || header.kind > SWT_LAST_KIND)
        return false;
    message->kind = (SwtMessageKind)header.kind;
    for (size_t part = 0; part < SWT_MESSAGE_PARTS; part++) {
        size_t size = header.sizes[part];
        if (size == 0)
            continue;
        void *data = size <= MAX_PART_BYTES ? g_malloc0(size + 1) : NULL;
        message->parts[part] = (SwtPart){data, size};
        if (!data || !receive_all(socket, data, size))
            return false;
    }
    return true;
}

void swt_message_clear(SwtMessage *message)
{
    for (size_t part = 0; part < SWT_MESSAGE_PARTS; part++)
        g_free((void *)message->parts[part].data);
    *message = (SwtMessage){0};
}

bool swt_message_record(const SwtMessage *message, size_t part, void *record, size_t size)
{
    if (message->parts[part].size != size)
        return false;
    memcpy(record, message->parts[part].data, size);
    return true;
}

void swt_part_append(SwtPart part, GArray *records)
{
    g_array_append_vals(records, part.data, part.size / g_array_get_element_size(records));
}

void swt_message_send_error(int socket, const GError *error)
{
    SwtErrorCode code = error->domain == SWT_ERROR ? (SwtErrorCode)error->code : SWT_ERROR_MACHINE;
    swt_message_send(socket,
                     &(SwtMessage){SWT_ANSWER_ERROR, {SWT_PART(code), swt_text_part(error->message)}});
}

bool swt_message_read_error(const SwtMessage *message, GError **error)
{
    SwtErrorCode code = SWT_ERROR_MACHINE;
    swt_message_record(message, 0, &code, sizeof code);
    return swt_fail(error, code, "%s", (const char *)message->parts[1].data ?: "");
}

bool swt_message_send_trial(int socket, SwtMessageKind kind, SwtPart head, const SwtTrial *trial)
{
    SwtPart samples = {trial->samples_ms, trial->sample_count * sizeof(double)};
    SwtMessage message = {
        kind,
        {head, SWT_PART(*trial), swt_text_part(trial->reason), swt_text_part(trial->log), samples},
    };
    return swt_message_send(socket, &message);
}

bool swt_message_trial(const SwtMessage *message, SwtTrial *trial)
{
    SwtTrial sent;
    if (!swt_message_record(message, 1, &sent, sizeof sent) || sent.status >= SWT_STATUS_COUNT ||
        sent.phase >= SWT_PHASE_COUNT)
        return false;
    sent.reason = (char *)message->parts[2].data;
    sent.log = (char *)message->parts[3].data;
    sent.samples_ms = (double *)message->parts[4].data;
    sent.sample_count = message->parts[4].size / sizeof(double);
    *trial = swt_trial_copy(&sent);
    return true;
}
