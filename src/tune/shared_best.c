#include "tune/shared_best.h"

struct SwtBoard {
    GMutex mutex;
    GPtrArray *keys; /* by search; NULL until it posts */
};

SwtBoard *swt_board_new(size_t search_count)
{
    SwtBoard *board = g_new(SwtBoard, 1);
    g_mutex_init(&board->mutex);
    board->keys = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(board->keys, (gint)search_count);
    return board;
}

void swt_board_free(SwtBoard *board)
{
    g_ptr_array_unref(board->keys);
    g_mutex_clear(&board->mutex);
    g_free(board);
}

void swt_board_post(SwtBoard *board, size_t search, char *key)
{
    g_mutex_lock(&board->mutex);
    g_free(board->keys->pdata[search]);
    board->keys->pdata[search] = key;
    g_mutex_unlock(&board->mutex);
}

GStrv swt_board_read(SwtBoard *board, size_t search)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_mutex_lock(&board->mutex);
    for (guint index = 0; index < board->keys->len; index++)
        if (index != search && board->keys->pdata[index])
            g_strv_builder_add(keys, board->keys->pdata[index]);
    g_mutex_unlock(&board->mutex);
    return g_strv_builder_end(keys);
}
