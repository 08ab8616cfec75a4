#include "src/identify/clock.h"

#include "src/identify/quantile.h"

/* Of a period: stamps further than this from their ticks have no steady clock behind them. */
static const double MOST_JITTER = 0.45;
/* Of a period: stamps this near their ticks are only rounded. */
static const double ROUNDING = 1e-3;

static double stamp(const uk_table *table, int row) {
    return uk_table_row(table, row)[0];
}

double uk_table_period(const uk_table *table) {
    for (int r = 1; r < table->count; r++) {
        table->scratch[r - 1] = stamp(table, r) - stamp(table, r - 1);
    }
    return uk_quantile(table->scratch, (size_t)table->count - 1, 0.5);
}

typedef struct steady_clock {
    double origin;
    double period;
} steady_clock;

/* Numbers each row's tick by the line through the rows before it, so that neither jitter nor an
 * error in `period` adds up. Returns the least-squares line through all. */
static steady_clock count_ticks(const uk_table *table, double period, double *ticks) {
    const double guess_weight = 20; /* As a sum of squared ticks: that of about six rows. */
    steady_clock line = {0, period};
    double mean_tick = 0;
    double mean_stamp = 0;
    double spread = 0;
    double covariance = 0;
    ticks[0] = 0;
    for (int r = 1; r < table->count; r++) {
        const double time = stamp(table, r);
        ticks[r] = fmax(ticks[r - 1] + 1, round((time - line.origin) / line.period));
        const double offset = ticks[r] - mean_tick;
        mean_tick += offset / (r + 1);
        mean_stamp += (time - mean_stamp) / (r + 1);
        spread += offset * (ticks[r] - mean_tick);
        covariance += offset * (time - mean_stamp);
        const double weight = r + 1 < table->count ? guess_weight : 0;
        line.period = (covariance + weight * period) / (spread + weight);
        line.origin = mean_stamp - line.period * mean_tick;
    }
    return line;
}

/* How far the poses lie from the chords between their neighbours. NULL `ticks` takes the stamps. */
static double roughness(const uk_table *table, const double *ticks) {
    double sum = 0;
    for (int r = 1; r + 1 < table->count; r++) {
        const double *before = uk_table_row(table, r - 1);
        const double *row = uk_table_row(table, r);
        const double *next = uk_table_row(table, r + 1);
        const double share = ticks ? (ticks[r] - ticks[r - 1]) / (ticks[r + 1] - ticks[r - 1])
                                   : (row[0] - before[0]) / (next[0] - before[0]);
        for (int c = 1; c < table->header.column_count; c++) {
            const uk_quantity quantity = table->header.columns[c].quantity;
            const double miss = fabs(row[c] - before[c] - share * (next[c] - before[c]));
            sum += (quantity == UK_LENGTH || quantity == UK_ANGLE) && !isnan(miss) ? miss : 0;
        }
    }
    return sum;
}

void uk_table_steady_clock(const uk_table *table, double timestep) {
    double *ticks = table->scratch;
    steady_clock line = count_ticks(table, uk_table_period(table), ticks);
    double jitter = 0;
    for (int r = 0; r < table->count; r++) {
        jitter = fmax(jitter, fabs(stamp(table, r) - line.origin - line.period * ticks[r]));
    }
    if (jitter > MOST_JITTER * line.period ||
        (jitter > ROUNDING * line.period && roughness(table, ticks) > roughness(table, NULL))) {
        return;
    }
    const double multiple = timestep * round(line.period / timestep);
    if (fabs(multiple - line.period) * ticks[table->count - 1] <= jitter) {
        line.period = multiple;
    }
    for (int r = 0; r < table->count; r++) {
        uk_table_row(table, r)[0] = line.period * ticks[r];
    }
}
