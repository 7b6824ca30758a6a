/* Products of a stride, which all items share, and a count, as in `row * width + column`. Where the stride is
 * not fixed they have no linear formula. Each is then a symbol, and what tells two addresses apart is that a
 * higher count adds at least the stride. */
#include "features/ir/model.h"

#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/local_space.h>

enum { STRIDE, COUNT, VALUE, PARTS }; /* the coordinates that a product adds to a place */

void swt_product_free(gpointer data)
{
    SwtProduct *product = data;
    isl_pw_aff_free(product->stride);
    isl_pw_aff_free(product->count);
    isl_pw_aff_free(product->value);
    g_free(product);
}

/* False where it is not a number of 32 bits. */
static bool find_range(SwtValueSite site, isl_pw_aff *formula, gint64 range[2])
{
    g_autoptr(isl_pw_aff) here =
        isl_pw_aff_intersect_params(isl_pw_aff_copy(formula), swt_domain_of(site.model, site.block));
    bool fits = true;
    for (int end = 0; end < 2; end++) {
        isl_val *value = (end ? isl_pw_aff_max_val : isl_pw_aff_min_val)(isl_pw_aff_copy(here));
        fits &= isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, G_MAXINT32) <= 0 &&
                isl_val_cmp_si(value, G_MININT32) >= 0;
        range[end] = swt_value_take(value);
    }
    return fits;
}

isl_pw_aff *swt_product_of(SwtValueSite site, isl_pw_aff *stride, isl_pw_aff *count)
{
    SwtKernelModel *model = site.model;
    gint64 strides[2], counts[2];
    if (!model->scope->has_strides || site.trial || !swt_formula_is_shared(stride) ||
        !find_range(site, stride, strides) || strides[0] < 0 || !find_range(site, count, counts))
        return NULL;
    isl_pw_aff *value = swt_model_symbol(model, swt_formula_is_shared(count));
    SwtProduct product = {site.block, isl_pw_aff_copy(stride), isl_pw_aff_copy(count),
                          isl_pw_aff_copy(value)};
    g_ptr_array_add(model->products, g_memdup2(&product, sizeof product));
    isl_set *possible = swt_formula_within(
        isl_pw_aff_copy(value), isl_val_int_from_si(model->context, strides[1] * MIN(counts[0], 0)),
        isl_val_int_from_si(model->context, strides[1] * MAX(counts[1], 0) + 1));
    if (counts[0] > 0)
        possible =
            isl_set_intersect(possible, isl_pw_aff_ge_set(isl_pw_aff_copy(value), isl_pw_aff_copy(stride)));
    return isl_pw_aff_intersect_params(value, possible);
}

static bool involves(isl_pw_aff *formula, const SwtProduct *product)
{
    const char *name = isl_pw_aff_get_dim_name(product->value, isl_dim_param, 0);
    int position = name ? isl_pw_aff_find_dim_by_name(formula, isl_dim_param, name) : -1;
    return position >= 0 && isl_pw_aff_involves_dims(formula, isl_dim_param, position, 1) == isl_bool_true;
}

/* Only a product that the item is sure to have made, and in this iteration, has its count. */
isl_set *swt_place_of(const SwtKernelModel *model, const SwtBlock *block, isl_pw_aff *address,
                      SwtProducts *used)
{
    isl_set *place = isl_set_from_pw_aff(isl_pw_aff_copy(address));
    used->count = 0;
    for (guint index = model->products->len; index-- > 0 && used->count < G_N_ELEMENTS(used->items);) {
        const SwtProduct *product = model->products->pdata[index];
        bool is_used = involves(address, product);
        for (unsigned outer = 0; outer < used->count; outer++)
            is_used |= involves(used->items[outer]->count, product);
        if (!is_used || !swt_block_dominates(product->block, block) ||
            (product->block->loop && !swt_loop_holds(product->block->loop, block)))
            continue;
        used->items[used->count++] = product;
        isl_pw_aff *parts[PARTS] = {product->stride, product->count, product->value};
        for (int part = 0; part < PARTS; part++)
            place = isl_set_flat_product(place, isl_set_from_pw_aff(isl_pw_aff_copy(parts[part])));
    }
    isl_pw_aff_free(address);
    return place;
}

/* Where the product at `high` on one side of the pairs has a higher count than that at `low` on the other. */
static isl_map *where_higher(isl_map *pairs, enum isl_dim_type side, int high, int low)
{
    enum isl_dim_type other = side == isl_dim_in ? isl_dim_out : isl_dim_in;
    isl_constraint *gap =
        isl_constraint_alloc_inequality(isl_local_space_from_space(isl_map_get_space(pairs)));
    gap = isl_constraint_set_coefficient_si(gap, side, high + VALUE, 1);
    gap = isl_constraint_set_coefficient_si(gap, other, low + VALUE, -1);
    gap = isl_constraint_set_coefficient_si(gap, other, low + STRIDE, -1);
    return isl_map_add_constraint(
        isl_map_order_gt(isl_map_copy(pairs), side, high + COUNT, other, low + COUNT), gap);
}

isl_set *swt_places_distances(isl_map *pairs, const SwtProducts *first, const SwtProducts *second)
{
    for (int own = 0; own < (int)first->count; own++) {
        for (int other = 0; other < (int)second->count; other++) {
            if (isl_pw_aff_plain_is_equal(first->items[own]->stride, second->items[other]->stride) !=
                isl_bool_true)
                continue;
            int in = 1 + PARTS * own, out = 1 + PARTS * other;
            isl_map *apart = isl_map_union(where_higher(pairs, isl_dim_in, in, out),
                                           where_higher(pairs, isl_dim_out, out, in));
            for (int part = COUNT; part <= VALUE; part++)
                pairs = isl_map_equate(pairs, isl_dim_in, in + part, isl_dim_out, out + part);
            pairs = isl_map_union(pairs, apart);
        }
    }
    pairs = isl_map_project_out(pairs, isl_dim_in, 1, PARTS * first->count);
    return isl_map_deltas(isl_map_project_out(pairs, isl_dim_out, 1, PARTS * second->count));
}
