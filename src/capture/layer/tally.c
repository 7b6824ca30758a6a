#include "capture/layer/tally.h"

#include "capture/layer/files.h"

#include <stdio.h>
#include <string.h>

/* A sample's file is counted as the problem that it becomes. */
enum { PROBLEM_BYTES_FACTOR = 16 };

/* How much more a class must weigh than the one that it displaces, and how far a sample's time may lie from
 * the mean of its class. */
static const double DISPLACING_FACTOR = 1.5, TYPICAL_FACTOR = 2;

/* A kernel with less than this part of the time gets another sample only for much larger launches, and a
 * class with less than this part of its kernel's work-items gets none. */
static const double LEAST_SHARE = 0.02;

#define EACH_CLASS(class, kernel)                                                                           \
    for (SwtLaunchClass * (class) = (kernel)->classes; (class) < (kernel)->classes + (kernel)->class_count; \
         (class)++)

static SwtLedger *lock_ledger(void)
{
    SwtLedger *ledger = (SwtLedger *)swt_shared;
    swt_ledger_lock(ledger);
    return ledger;
}

void swt_tally_bind(const SwtLayerKernel *kernel, SwtRoutine *routine)
{
    char device[SWT_NAME_SIZE];
    size_t resolution = 0;
    cl_device_type type = 0;
    swt_device_text(routine->device, CL_DEVICE_NAME, device);
    swt_driver.clGetDeviceInfo(routine->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    swt_driver.clGetDeviceInfo(routine->device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution,
                               &resolution, NULL);
    if (!routine->obstacle && strlen(kernel->name) >= SWT_NAME_SIZE)
        routine->obstacle = SWT_OBSTACLE_SOURCE_SIZE;

    SwtLedger *ledger = lock_ledger();
    SwtLedgerKernel *entry = ledger->kernels, *end = entry + ledger->kernel_count;
    while (entry < end &&
           (strncmp(entry->name, kernel->name, SWT_NAME_SIZE - 1) != 0 ||
            strcmp(entry->program, kernel->build->hash) != 0 || strcmp(entry->device, device) != 0))
        entry++;
    if (entry == end && ledger->kernel_count < SWT_LEDGER_KERNELS) {
        memcpy(entry->program, kernel->build->hash, sizeof entry->program);
        snprintf(entry->name, sizeof entry->name, "%s", kernel->name);
        snprintf(entry->device, sizeof entry->device, "%s", device);
        entry->limits = routine->limits;
        entry->is_processor = type & CL_DEVICE_TYPE_CPU;
        entry->lacks_clock = resolution == 0;
        ledger->kernel_count++;
    }
    routine->entry = entry < ledger->kernels + ledger->kernel_count ? entry : NULL;
    pthread_mutex_unlock(&ledger->lock);
}

static int octave(const SwtNDRange *range)
{
    return __builtin_clzll((range->global[0] * range->global[1] * range->global[2]) | 1);
}

static SwtLaunchClass *find_class(SwtLedgerKernel *kernel, const SwtNDRange *range, bool is_aliased)
{
    EACH_CLASS(class, kernel) {
        bool is_exact = class - kernel->classes < SWT_EXACT_CLASSES;
        if (class->is_aliased == is_aliased &&
            (is_exact ? swt_range_equal(&class->range, range) : octave(&class->range) == octave(range)))
            return class;
    }
    if (kernel->class_count == SWT_CLASSES)
        return &kernel->classes[SWT_CLASSES - 1];
    kernel->classes[kernel->class_count] = (SwtLaunchClass){.range = *range, .is_aliased = is_aliased};
    return &kernel->classes[kernel->class_count++];
}

/* The sampled class with the fewest work-items, which unlike times are known as soon as a launch is queued.
 */
static SwtLaunchClass *lightest_sampled(SwtLedgerKernel *kernel, unsigned *count)
{
    SwtLaunchClass *lightest = NULL;
    *count = 0;
    EACH_CLASS(class, kernel) {
        *count += class->sample || class->is_being_sampled;
        if (class->sample && (!lightest || class->items < lightest->items))
            lightest = class;
    }
    return lightest;
}

static double distance_from_mean(const SwtLaunchClass *class, double time_ms)
{
    double mean_ms = class->timed_launches ? class->time_ms / (double)class->timed_launches : 0;
    return mean_ms <= 0 || time_ms <= 0 ? 1 : time_ms > mean_ms ? time_ms / mean_ms : mean_ms / time_ms;
}

static bool is_negligible(const SwtLedger *ledger, SwtTally tally)
{
    double items = 0;
    EACH_CLASS(class, tally.kernel)
        items += class->items;
    bool outweighs_the_past = !tally.class->sample && tally.class->items > items / 2;
    return tally.class->items < LEAST_SHARE * items ||
           (swt_kernel_time_ms(tally.kernel) < LEAST_SHARE * ledger->time_ms && !outweighs_the_past);
}

/* A class is considered at its launches 1, 2, 4, 8 and so on, so copying costs the logarithm of the run. */
static bool wants_sample(const SwtLedger *ledger, SwtTally tally)
{
    const SwtLaunchClass *class = tally.class;
    if (class->is_being_sampled || ledger->is_closed || (class->launches & (class->launches - 1)) != 0)
        return false;
    unsigned count;
    const SwtLaunchClass *lightest = lightest_sampled(tally.kernel, &count);
    if (count > 0 && is_negligible(ledger, tally))
        return false;
    if (class->sample)
        return class->sample_is_idle || distance_from_mean(class, class->sample_ms) > TYPICAL_FACTOR;
    return count < ledger->samples_per_kernel ||
           (lightest && class->items > DISPLACING_FACTOR * lightest->items);
}

bool swt_tally_count(const SwtRoutine *routine, const SwtLayerKernel *kernel, const SwtNDRange *range,
                     SwtTally *tally)
{
    SwtLedger *ledger = lock_ledger();
    SwtObstacle obstacle = routine->obstacle ?: kernel->obstacle;
    bool is_wanted = false;
    *tally = (SwtTally){routine->entry, NULL};
    if (tally->kernel) {
        tally->class = find_class(tally->kernel, range, kernel->is_aliased);
        tally->class->launches++;
        tally->class->items += swt_range_items(range);
        tally->kernel->obstacle = obstacle ?: tally->kernel->obstacle;
        is_wanted = !obstacle && wants_sample(ledger, *tally);
        tally->class->is_being_sampled |= is_wanted;
    } else {
        ledger->unlisted_launches++;
    }
    pthread_mutex_unlock(&ledger->lock);
    return is_wanted;
}

void swt_tally_retract(SwtTally tally, const SwtNDRange *range)
{
    SwtLedger *ledger = lock_ledger();
    tally.class->launches--;
    tally.class->items -= swt_range_items(range);
    pthread_mutex_unlock(&ledger->lock);
}

void swt_tally_time(SwtTally tally, double time_ms, bool is_by_host)
{
    SwtLedger *ledger = lock_ledger();
    SwtLaunchClass *class = tally.class;
    double added_ms = class->time_is_rough ? time_ms - class->time_ms : time_ms;
    bool is_first = class->timed_launches == 0;
    class->time_ms += added_ms;
    class->timed_launches += !class->time_is_rough;
    class->time_is_rough = is_by_host && is_first;
    ledger->time_ms += added_ms;
    pthread_mutex_unlock(&ledger->lock);
}

void swt_tally_abandon(SwtTally tally, SwtObstacle obstacle)
{
    SwtLedger *ledger = lock_ledger();
    tally.class->is_being_sampled = false;
    tally.kernel->obstacle = obstacle ?: tally.kernel->obstacle;
    pthread_mutex_unlock(&ledger->lock);
}

static bool is_stored(const SwtLedger *ledger, const char *file)
{
    for (uint32_t index = 0; index < ledger->use_count; index++)
        if (strcmp(ledger->uses[index].file, file) == 0)
            return true;
    return false;
}

static void drop_files(SwtLedger *ledger, uint32_t sample)
{
    for (uint32_t index = ledger->use_count; index-- > 0;) {
        SwtFileUse use = ledger->uses[index];
        if (use.sample != sample)
            continue;
        ledger->uses[index] = ledger->uses[ledger->use_count - 1];
        ledger->use_count--;
        if (!is_stored(ledger, use.file)) {
            swt_remove_file(ledger->folder, use.file);
            ledger->bytes -= use.bytes;
        }
    }
}

static void drop_sample(SwtLedger *ledger, SwtLaunchClass *class)
{
    uint32_t sample = class->sample;
    class->sample = 0;
    drop_files(ledger, sample);
}

static uint64_t counted_bytes(const SwtSampleFile *files, size_t index)
{
    return files[index].bytes * (index == 0 ? PROBLEM_BYTES_FACTOR : 1);
}

/* With `alone`, as if no other sample were stored. */
static uint64_t bytes_needed(const SwtLedger *ledger, const SwtSampleFile *files, size_t count, bool alone)
{
    uint64_t bytes = 0;
    for (size_t index = 0; index < count; index++) {
        bool is_new = alone || !is_stored(ledger, files[index].name);
        for (size_t earlier = 0; earlier < index; earlier++)
            is_new &= strcmp(files[earlier].name, files[index].name) != 0;
        bytes += is_new ? counted_bytes(files, index) : 0;
    }
    return bytes;
}

/* The time that would go untuned without the class's sample: all of its kernel's, if that has no other. */
static double worth_ms(SwtTally tally)
{
    EACH_CLASS(other, tally.kernel)
        if (other != tally.class && other->sample)
            return swt_class_time_ms(tally.class);
    return swt_kernel_time_ms(tally.kernel);
}

static SwtTally least_worth(SwtLedger *ledger, double below_ms)
{
    SwtTally least = {0};
    for (SwtLedgerKernel *kernel = ledger->kernels; kernel < ledger->kernels + ledger->kernel_count;
         kernel++) {
        EACH_CLASS(class, kernel) {
            double worth = class->sample ? worth_ms((SwtTally){kernel, class}) : below_ms;
            if (worth < below_ms) {
                below_ms = worth;
                least = (SwtTally){kernel, class};
            }
        }
    }
    return least;
}

/* At most: they may share their files. */
static uint64_t bytes_worth_less(SwtLedger *ledger, double below_ms)
{
    uint64_t bytes = 0;
    for (SwtLedgerKernel *kernel = ledger->kernels; kernel < ledger->kernels + ledger->kernel_count;
         kernel++) {
        EACH_CLASS(class, kernel) {
            if (!class->sample || worth_ms((SwtTally){kernel, class}) >= below_ms)
                continue;
            for (uint32_t index = 0; index < ledger->use_count; index++)
                bytes += ledger->uses[index].sample == class->sample ? ledger->uses[index].bytes : 0;
        }
    }
    return bytes;
}

/* Nothing makes way for a class that has a sample already. */
static bool make_room(SwtLedger *ledger, SwtTally tally, const SwtSampleFile *files, size_t count)
{
    double below_ms = tally.class->sample ? 0 : worth_ms(tally) / DISPLACING_FACTOR;
    if (bytes_needed(ledger, files, count, true) > ledger->byte_limit ||
        ledger->use_count + count > SWT_LEDGER_USES)
        return false;
    for (uint64_t total;
         (total = ledger->bytes + bytes_needed(ledger, files, count, false)) > ledger->byte_limit;) {
        SwtTally least = least_worth(ledger, below_ms);
        if (!least.class || total - ledger->byte_limit > bytes_worth_less(ledger, below_ms))
            return false;
        drop_sample(ledger, least.class);
        least.kernel->obstacle = SWT_OBSTACLE_DISK_BOUND;
    }
    return true;
}

static bool write_files(SwtLedger *ledger, uint32_t sample, const SwtSampleFile *files, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        SwtFileUse use = {.sample = sample, .bytes = counted_bytes(files, index)};
        memcpy(use.file, files[index].name, sizeof use.file);
        if (!is_stored(ledger, use.file)) {
            if (!swt_write_whole(ledger->folder, use.file, files[index].data, files[index].bytes))
                return false;
            ledger->bytes += use.bytes;
        }
        ledger->uses[ledger->use_count] = use;
        ledger->use_count++;
    }
    return true;
}

/* A launch that changes nothing cannot show that a setting is wrong, so any other is better. */
static bool is_better(const SwtLaunchClass *class, double time_ms, bool is_idle)
{
    if (!class->sample || class->sample_is_idle != is_idle)
        return !class->sample || !is_idle;
    return distance_from_mean(class, time_ms) < distance_from_mean(class, class->sample_ms);
}

static SwtObstacle store(SwtLedger *ledger, SwtTally tally, SwtSampleFile *files, size_t count)
{
    uint32_t sample = ++ledger->last_sample;
    snprintf(files[0].name, sizeof files[0].name, SWT_SAMPLES_FOLDER "/%u", sample);
    if (!make_room(ledger, tally, files, count))
        return SWT_OBSTACLE_DISK_BOUND;
    if (!write_files(ledger, sample, files, count)) {
        drop_files(ledger, sample);
        return SWT_OBSTACLE_WRITE;
    }
    uint32_t earlier = tally.class->sample;
    tally.class->sample = sample;
    drop_files(ledger, earlier);
    return SWT_OBSTACLE_NONE;
}

void swt_tally_store(SwtTally tally, SwtSampleFile *files, size_t count, double time_ms, bool is_idle)
{
    SwtLedger *ledger = lock_ledger();
    tally.class->is_being_sampled = false;
    if (!ledger->is_closed && is_better(tally.class, time_ms, is_idle)) {
        SwtObstacle obstacle = store(ledger, tally, files, count);
        if (obstacle) {
            tally.kernel->obstacle = obstacle;
        } else {
            tally.class->sample_ms = time_ms;
            tally.class->sample_is_idle = is_idle;
        }
        unsigned sampled;
        SwtLaunchClass *lightest = lightest_sampled(tally.kernel, &sampled);
        if (lightest && sampled > ledger->samples_per_kernel)
            drop_sample(ledger, lightest);
    }
    pthread_mutex_unlock(&ledger->lock);
}
