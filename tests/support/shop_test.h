/* What the cmocka tests of the asset manager share: each gets one shop, which it opens. */
#ifndef KE_TESTS_SHOP_TEST_H
#define KE_TESTS_SHOP_TEST_H

#include "shop.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NO_THREADS .flags = KE_ASSETS_NO_THREADS

#define assert_status(call, status) assert_int_equal((call), (status))
#define assert_ok(call) assert_status(call, KE_OK)

static inline shop *open_shop(void **state, ke_assets_desc desc)
{
    shop *self = *state = malloc(sizeof *self);
    assert_true(shop_open(self, desc, -1));
    return self;
}

/* Handles may be left for ke_assets_destroy, but memory and resources may not. */
static inline int close_shop(void **state)
{
    const int leaks = shop_close(*state);
    free(*state);
    return leaks < 0;
}

#define shop_test(name) cmocka_unit_test_teardown(name, close_shop)

/* Stocks and loads an asset whose text is its name. */
static inline ke_handle load_new(shop *self, const char *name, const char *needs)
{
    shop_stock(self, name, name, needs);
    return shop_load(self, name, KE_PRIORITY_NORMAL);
}

static inline ke_statistics totals(const shop *self)
{
    return ke_assets_statistics(self->assets, KE_TYPE_ANY);
}

#endif
