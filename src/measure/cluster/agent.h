/* A thread that runs a pool for the coordinator, on any rank. It launches no kernel itself, so none can end
 * it. */
#pragma once

#include "measure/cluster/protocol.h"

/* Makes the two ends of a line. */
bool swt_line_open(SwtLine *near, SwtLine *far, GError **error);
void swt_line_close(SwtLine line);

/* Starts an agent, adds its thread to `agents`, and gives the coordinator's end of its line. The agent ends
 * when `orders` is closed. */
bool swt_agent_start(GAsyncQueue *agents, SwtLine *line, GError **error);

/* Waits until these agents have ended their workers and removed their folders. */
void swt_agents_await(GAsyncQueue *agents);
