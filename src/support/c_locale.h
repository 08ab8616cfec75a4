/* A host program's decimal comma must change neither numbers nor messages. These switch the locale
 * of the calling thread alone. */
#ifndef UK_SUPPORT_C_LOCALE_H
#define UK_SUPPORT_C_LOCALE_H

#include <locale.h>

/* Returns the locale to go back to, or 0 when memory runs out. */
static inline locale_t uk_enter_c_locale(void) {
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : (locale_t)0;
}

static inline void uk_leave_c_locale(locale_t host_locale) {
    freelocale(uselocale(host_locale));
}

#endif
