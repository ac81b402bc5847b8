/* The body of filter.h, which includes it once for each instruction path. */

/* The lanes whose squared distance is within `bound`. A NaN, from an overflow, passes. */
TARGET static inline uint64_t FILTER(within)(VECTOR squares, VECTOR bound, int take_root)
{
    if (take_root)
        bound = OP(mul)(bound, OP(max)(bound, OP(sub)(OP(set1)(0), bound)));
    return (uint64_t)NOT_GREATER(squares, bound);
}

TARGET NETINFER_LOOP VECTOR FILTER(add_difference)(int norm, VECTOR difference, VECTOR sums)
{
    if (norm == EUCLIDEAN)
        return OP(fmadd)(difference, difference, sums);
    return norm == CITYBLOCK ? OP(add)(ABS(difference), sums) : OP(max)(ABS(difference), sums);
}

TARGET NETINFER_LOOP VECTOR FILTER(squared)(int norm, VECTOR sums)
{
    return norm == EUCLIDEAN ? sums : OP(mul)(sums, sums);
}

/* Codes lie so far apart that the square of any difference exceeds the least mismatch. */
TARGET NETINFER_LOOP VECTOR FILTER(add_feature)(int norm, const LeafPair *pair, int feature,
                                                VECTOR difference, VECTOR sums)
{
    if (feature < pair->n_numbers)
        return FILTER(add_difference)(norm, difference, sums);
    VECTOR mismatch = OP(set1)(pair->least_mismatch[feature - pair->n_numbers]);
    return OP(add)(sums, OP(min)(OP(mul)(difference, difference), mismatch));
}

/* The rows that are near enough to the box around the columns. */
TARGET NETINFER_LOOP uint64_t FILTER(rows_near_box)(int norm, const LeafPair *pair)
{
    uint64_t near = 0;
    for (int first = 0; first < LEAF_SIZE; first += WIDTH * VECTORS_AT_ONCE) {
        VECTOR sums[VECTORS_AT_ONCE];
        for (int v = 0; v < VECTORS_AT_ONCE; v++)
            sums[v] = OP(set1)(0);
        const float *rows = pair->row_panel + first;
        for (int feature = 0; feature < pair->n_features; feature++, rows += LEAF_SIZE) {
            VECTOR lower = OP(set1)(pair->column_box[feature]);
            VECTOR upper = OP(set1)(pair->column_box[pair->n_features + feature]);
            for (int v = 0; v < VECTORS_AT_ONCE; v++) {
                VECTOR row = OP(loadu)(rows + v * WIDTH);
                VECTOR gap = OP(sub)(row, OP(min)(OP(max)(row, lower), upper));
                sums[v] = FILTER(add_feature)(norm, pair, feature, gap, sums[v]);
            }
        }
        for (int v = 0; v < VECTORS_AT_ONCE; v++) {
            VECTOR bound = OP(add)(OP(loadu)(pair->allowances + first + v * WIDTH),
                                   OP(set1)(pair->highest_potential));
            VECTOR squares = FILTER(squared)(norm, sums[v]);
            near |= FILTER(within)(squares, bound, pair->take_root) << (first + v * WIDTH);
        }
    }
    return near;
}

/* Take the next few rows from a set, repeating one if they run out. */
static inline uint64_t FILTER(take_rows)(uint64_t rows, int *row)
{
    for (int r = 0; r < ROWS_AT_ONCE; r++, rows &= rows - 1)
        row[r] = rows ? lowest_bit(rows) : row[0];
    return rows;
}

TARGET static inline uint64_t FILTER(passing)(const LeafPair *pair, int row, int column,
                                              VECTOR squares)
{
    VECTOR bound = OP(add)(OP(set1)(pair->allowances[row]), OP(loadu)(pair->potentials + column));
    return FILTER(within)(squares, bound, pair->take_root) << column;
}

TARGET NETINFER_LOOP uint64_t FILTER(by_differences)(int norm, const LeafPair *pair, uint64_t rows,
                                                     uint64_t *passed)
{
    uint64_t hit = 0;
    while (rows) {
        int row[ROWS_AT_ONCE];
        uint64_t columns[ROWS_AT_ONCE] = {0};
        rows = FILTER(take_rows)(rows, row);
        for (int first = 0; first < LEAF_SIZE; first += WIDTH * VECTORS_AT_ONCE) {
            VECTOR sums[ROWS_AT_ONCE][VECTORS_AT_ONCE];
            EACH_VECTOR sums[r][v] = OP(set1)(0);
            const float *row_values = pair->row_panel, *column_values = pair->column_panel + first;
            int n_left = pair->n_numbers;
            do {
                EACH_VECTOR {
                    VECTOR difference = OP(sub)(OP(loadu)(column_values + v * WIDTH),
                                                OP(set1)(row_values[row[r]]));
                    sums[r][v] = FILTER(add_difference)(norm, difference, sums[r][v]);
                }
                row_values += LEAF_SIZE;
                column_values += LEAF_SIZE;
            } while (--n_left);
            for (int feature = pair->n_numbers; feature < pair->n_features; feature++) {
                EACH_VECTOR {
                    VECTOR difference = OP(sub)(OP(loadu)(column_values + v * WIDTH),
                                                OP(set1)(row_values[row[r]]));
                    sums[r][v] = FILTER(add_feature)(norm, pair, feature, difference, sums[r][v]);
                }
                row_values += LEAF_SIZE;
                column_values += LEAF_SIZE;
            }
            EACH_VECTOR columns[r] |= FILTER(passing)(pair, row[r], first + v * WIDTH,
                                                      FILTER(squared)(norm, sums[r][v]));
        }
        for (int r = 0; r < ROWS_AT_ONCE; r++) {
            passed[row[r]] = columns[r];
            hit |= (uint64_t)(columns[r] != 0) << row[r];
        }
    }
    return hit;
}

#ifdef WHOLE
/* With sums of the intrinsics' own type, gcc copies each of them at every step. */
typedef int32_t FILTER(Sums) __attribute__((vector_size(4 * WIDTH)));

/* A bound on squared distances, by the law of cosines. The shrinking covers its rounding. */
TARGET static inline VECTOR FILTER(from_products)(const LeafPair *pair, int row, int column,
                                                  WHOLE products)
{
    VECTOR own = OP(set1)(pair->row_lengths[row]), other = OP(loadu)(pair->column_lengths + column);
    VECTOR cosines = OP(fmadd)(WHOLE_OP(cvtepi32_ps)(products),
                               OP(set1)(1.0f / WHOLE_LENGTH / WHOLE_LENGTH),
                               OP(set1)(pair->cosine_error));
    VECTOR both = OP(mul)(OP(fmadd)(own, own, OP(mul)(other, other)), OP(set1)(1 - 0x1p-18f));
    return OP(sub)(both, OP(mul)(OP(mul)(OP(add)(own, own), other), cosines));
}

/* Add the products of a stretch of the directions to the sums, which wait in `squares`. */
TARGET NETINFER_LOOP void FILTER(add_stretch)(const LeafPair *pair, const int *row, int first,
                                              int start, int stop, float *squares)
{
    FILTER(Sums) sums[ROWS_AT_ONCE][VECTORS_AT_ONCE];
    EACH_VECTOR sums[r][v] = (FILTER(Sums)){0};
    if (start > 0)
        EACH_VECTOR memcpy(&sums[r][v], squares + row[r] * LEAF_SIZE + first + v * WIDTH,
                           sizeof(WHOLE));
    const int16_t *row_values = pair->row_directions + (size_t)start * LEAF_SIZE;
    const int16_t *column_values = pair->column_directions + (size_t)start * LEAF_SIZE + 2 * first;
    int n_left = (stop - start + 1) / 2;
    do {
        EACH_VECTOR {
            int32_t own;
            WHOLE others;
            memcpy(&own, row_values + 2 * row[r], sizeof own);
            memcpy(&others, column_values + 2 * v * WIDTH, sizeof others);
#ifdef HAS_VNNI
            sums[r][v] = (FILTER(Sums))WHOLE_OP(dpwssd_epi32)((WHOLE)sums[r][v], others,
                                                              WHOLE_OP(set1_epi32)(own));
#else
            sums[r][v] += (FILTER(Sums))WHOLE_OP(madd_epi16)(others, WHOLE_OP(set1_epi32)(own));
#endif
        }
        row_values += 2 * LEAF_SIZE;
        column_values += 2 * LEAF_SIZE;
    } while (--n_left);
    EACH_VECTOR {
        int column = first + v * WIDTH;
        float *place = squares + row[r] * LEAF_SIZE + column;
        if (stop < pair->n_numbers)
            memcpy(place, &sums[r][v], sizeof(WHOLE));
        else
            OP(storeu)(place, FILTER(from_products)(pair, row[r], column, (WHOLE)sums[r][v]));
    }
}

TARGET static void FILTER(fill_squares)(const LeafPair *pair, uint64_t rows, float *squares)
{
    for (int start = 0; start < pair->n_numbers; start += STRETCH) {
        int stop = start + STRETCH < pair->n_numbers ? start + STRETCH : pair->n_numbers;
        size_t ahead = (size_t)stop * LEAF_SIZE, end = (size_t)pair->n_numbers * LEAF_SIZE;
        for (uint64_t left = rows; left;) {
            int row[ROWS_AT_ONCE];
            left = FILTER(take_rows)(left, row);
            for (int first = 0; first < LEAF_SIZE; first += WIDTH * VECTORS_AT_ONCE) {
                /* Each tile fetches its share of the next stretch, 32 numbers to a line. */
                int n_lines = ROWS_AT_ONCE * WIDTH * VECTORS_AT_ONCE * STRETCH / LEAF_SIZE / 32;
                for (; n_lines > 0 && ahead < end; n_lines--, ahead += 32) {
                    prefetch(pair->row_directions + ahead);
                    prefetch(pair->column_directions + ahead);
                }
                FILTER(add_stretch)(pair, row, first, start, stop, squares);
            }
        }
    }
}

/* The entries of one line of a table that are within `own` plus their entry of `others`. */
TARGET static inline uint64_t FILTER(passing_line)(const float *line, float own, const float *others,
                                                   int take_root)
{
    uint64_t bits = 0;
    for (int first = 0; first < LEAF_SIZE; first += WIDTH) {
        VECTOR bound = OP(add)(OP(set1)(own), OP(loadu)(others + first));
        bits |= FILTER(within)(OP(loadu)(line + first), bound, take_root) << first;
    }
    return bits;
}

TARGET static inline uint64_t FILTER(by_squares)(const LeafPair *pair, const float *squares,
                                                 uint64_t rows, uint64_t *passed)
{
    uint64_t hit = 0, crowded = 0;
    if (pair->is_turned) {
        memset(passed, 0, LEAF_SIZE * sizeof *passed);
        for (int column = 0; column < LEAF_SIZE; column++) {
            uint64_t bits = rows & FILTER(passing_line)(squares + column * LEAF_SIZE,
                                                        pair->potentials[column], pair->allowances,
                                                        pair->take_root);
            for (hit |= bits; bits; bits &= bits - 1)
                passed[lowest_bit(bits)] |= (uint64_t)1 << column;
        }
    }
    else
        for (; rows; rows &= rows - 1) {
            int row = lowest_bit(rows);
            passed[row] = FILTER(passing_line)(squares + row * LEAF_SIZE, pair->allowances[row],
                                               pair->potentials, pair->take_root);
            hit |= (uint64_t)(passed[row] != 0) << row;
        }
    for (rows = hit; rows; rows &= rows - 1)
        crowded |= count_bits(passed[lowest_bit(rows)]) >= MANY_COLUMNS ? rows & -rows : 0;
    return (hit & ~crowded) | FILTER(by_differences)(EUCLIDEAN, pair, crowded, passed);
}
#endif

TARGET static uint64_t FILTER(filter_leaves)(const LeafPair *pair, uint64_t rows, uint64_t *passed)
{
#ifdef WHOLE
    if (pair->squares)
        return FILTER(by_squares)(pair, pair->squares, rows, passed);
    if (pair->row_directions) {
        float squares[LEAF_SIZE * LEAF_SIZE];
        if (count_bits(rows) > FEW_ROWS)
            rows &= FILTER(rows_near_box)(EUCLIDEAN, pair);
        FILTER(fill_squares)(pair, rows, squares);
        return FILTER(by_squares)(pair, squares, rows, passed);
    }
#endif
    rows &= BY_NORM(FILTER(rows_near_box), pair->norm, pair);
    return BY_NORM(FILTER(by_differences), pair->norm, pair, rows, passed);
}

#undef WHOLE
#undef WHOLE_OP
#undef FILTER
#undef TARGET
#undef VECTOR
#undef WIDTH
#undef ROWS_AT_ONCE
#undef VECTORS_AT_ONCE
#undef OP
#undef ABS
#undef NOT_GREATER
