/* The evaluator of a problem with commands. They are processes already, so threads start them. */
#pragma once

#include "measure/pool.h"

SwtEvaluator *swt_command_pool_new(SwtSurroundings surroundings, GError **error);
