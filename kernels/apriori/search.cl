/* The first place from `low` up to `high` at which a sorted list has this transaction or a later one. */
uint first_from(global const uint *lists, uint low, uint high, uint transaction)
{
    while (low < high) {
        uint middle = low + (high - low) / 2;
        bool is_below = lists[middle] < transaction;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    return low;
}
