#include "measure/turns.h"

#include "measure/worker/message.h"

#include <unistd.h>

static void speak(SwtTurns *turns)
{
    if (turns->socket < 0)
        return;
    swt_message_send(turns->socket, &(SwtMessage){SWT_FIRST_OTHER_KIND, {SWT_PART(turns->request)}});
    turns->spoke_us = g_get_monotonic_time();
}

void swt_turns_join(SwtTurns *turns, int socket)
{
    *turns = (SwtTurns){.socket = socket};
    speak(turns);
}

void swt_turns_leave(SwtTurns *turns)
{
    if (turns->socket >= 0)
        close(turns->socket);
    *turns = (SwtTurns){.socket = -1};
}

void swt_turns_ask(SwtTurns *turns)
{
    turns->request.asking = ++turns->turns_asked;
    speak(turns);
}

void swt_turns_release(SwtTurns *turns)
{
    turns->request.asking = 0;
    speak(turns);
}

bool swt_turns_is_granted(const SwtTurns *turns)
{
    return turns->socket < 0 || turns->decision.granted == turns->request.asking;
}

void swt_turns_obey(SwtTurns *turns)
{
    if (turns->request.paused == turns->decision.pause)
        return;
    turns->request.paused = turns->decision.pause;
    speak(turns);
}

void swt_turns_listen(SwtTurns *turns)
{
    g_auto(SwtMessage) message = {0};
    if (!swt_message_receive(turns->socket, &message) ||
        !swt_message_record(&message, 0, &turns->decision, sizeof turns->decision))
        swt_turns_leave(turns);
}

gint64 swt_turns_beat(SwtTurns *turns)
{
    bool owes_obedience = turns->decision.pause && turns->decision.pause != turns->request.paused;
    if (turns->socket < 0 || !(turns->request.asking || owes_obedience))
        return G_MAXINT64;
    if (g_get_monotonic_time() >= turns->spoke_us + SWT_TURNS_BEAT_US)
        speak(turns);
    return turns->spoke_us + SWT_TURNS_BEAT_US;
}
