#include "cli/main.h"

#include <stddef.h>

int main(int count, char **words)
{
    return swt_main(count, words, NULL);
}
