/* The table `baccarat` behind docs/protocol.md, fast enough that a timing shows certify's own cost.
 *
 * It trusts its input: no text has escapes, and stakes have two decimals. It rounds down.
 *
 *   cc -O3 engine.c -o engine && certify engine --game baccarat -- ./engine
 */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 20, MOST_BETS = 4096, LONGEST_REPLY = 128 + 32 * MOST_BETS };
enum { PLAYER, BANKER, TIE, PLAYER_PAIR, BANKER_PAIR, PLAYER_BONUS, BANKER_BONUS, BIG, SMALL,
       DRAGON, TIGER, DRAGON_TIGER_TIE, BETS };

static const uint8_t RANK[128] = {
    ['A'] = 1, ['2'] = 2, ['3'] = 3,  ['4'] = 4,  ['5'] = 5,  ['6'] = 6,  ['7'] = 7,
    ['8'] = 8, ['9'] = 9, ['T'] = 10, ['J'] = 11, ['Q'] = 12, ['K'] = 13};
static const uint8_t POINTS[14] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
/* By Banker's total: a bit for each value of Player's third card against which Banker draws. */
static const uint16_t BANKER_DRAWS[8] = {0x3ff, 0x3ff, 0x3ff, 0x2ff, 0x0fc, 0x0f0, 0x0c0, 0};
static const int BONUS_BY_LEAD[10] = {0, 0, 0, 0, 200, 300, 500, 700, 1100, 3100};

static char input[2 * LONGEST_LINE], output[LONGEST_LINE + LONGEST_REPLY], *out = output;

static void fail(const char *why) {
    fprintf(stderr, "engine: %s\n", why);
    exit(1);
}

static int by_lead(int lead, int win, int tie) { return lead > 0 ? win : lead == 0 ? tie : 0; }

static int bonus(int lead, int natural) {
    return natural ? by_lead(lead, 200, 100) : lead > 0 ? BONUS_BY_LEAD[lead] : 0;
}

/* Sets what each bet hands back, in hundredths of its stake. Returns the number of cards used. */
static int play(const uint8_t *rank, int *back) {
    int player = (POINTS[rank[0]] + POINTS[rank[2]]) % 10;
    int banker = (POINTS[rank[1]] + POINTS[rank[3]]) % 10;
    int natural = player >= 8 || banker >= 8, used = 4;
    if (!natural) {
        int draws = banker <= 5;
        if (player <= 5) {
            int third = POINTS[rank[used++]];
            player = (player + third) % 10;
            draws = BANKER_DRAWS[banker] >> third & 1;
        }
        if (draws)
            banker = (banker + POINTS[rank[used++]]) % 10;
    }
    int lead = player - banker, dragon_lead = rank[0] - rank[1];
    back[PLAYER] = by_lead(lead, 200, 100);
    back[BANKER] = by_lead(-lead, 195, 100);
    back[TIE] = 900 * (lead == 0);
    back[PLAYER_PAIR] = 1200 * (rank[0] == rank[2]);
    back[BANKER_PAIR] = 1200 * (rank[1] == rank[3]);
    back[PLAYER_BONUS] = bonus(lead, natural);
    back[BANKER_BONUS] = bonus(-lead, natural);
    back[BIG] = 154 * (used > 4);
    back[SMALL] = 250 * (used == 4);
    back[DRAGON] = by_lead(dragon_lead, 200, 50);
    back[TIGER] = by_lead(-dragon_lead, 200, 50);
    back[DRAGON_TIGER_TIE] = 1100 * (dragon_lead == 0);
    return used;
}

/* A name's length and first letter tell it from the others. */
static int bet_named(const char *name, long length) {
    switch (length) {
    case 3: return *name == 't' ? TIE : BIG;
    case 5: return *name == 's' ? SMALL : TIGER;
    case 6: return *name == 'p' ? PLAYER : *name == 'b' ? BANKER : DRAGON;
    case 11: return *name == 'p' ? PLAYER_PAIR : BANKER_PAIR;
    case 12: return *name == 'p' ? PLAYER_BONUS : BANKER_BONUS;
    case 16: return DRAGON_TIGER_TIE;
    }
    fail("unknown bet");
    return 0;
}

static void flush(void) {
    for (char *from = output; from < out;) {
        ssize_t written = write(STDOUT_FILENO, from, (size_t)(out - from));
        if (written < 0)
            fail("cannot write");
        from += written;
    }
    out = output;
}

static void put(const char *text) {
    memcpy(out, text, strlen(text));
    out += strlen(text);
}

static void put_number(uint64_t number) {
    char digits[20];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count)
        *out++ = digits[--count];
}

static void put_money(uint64_t cents) {
    *out++ = '"';
    put_number(cents / 100);
    *out++ = '.';
    *out++ = (char)('0' + cents / 10 % 10);
    *out++ = (char)('0' + cents % 10);
    *out++ = '"';
}

static const char *past(const char *at, char mark) {
    while (*at++ != mark) {}
    return at;
}

/* Skips the point, so a stake comes out in cents. */
static const char *read_number(const char *at, uint64_t *number) {
    while (*at < '0' || *at > '9')
        at++;
    for (*number = 0; (*at >= '0' && *at <= '9') || *at == '.'; at++)
        if (*at != '.')
            *number = 10 * *number + (uint64_t)(*at - '0');
    return at;
}

static void answer(const char *at, const char *end) {
    static uint8_t bet[MOST_BETS];
    static uint64_t stake[MOST_BETS];
    uint8_t rank[6] = {0};
    uint64_t round = 0;
    int cards = 0, names = 0, stakes = 0, back[BETS];
    while (at < end) {
        if (*at++ != '"')
            continue;
        if (names == MOST_BETS || stakes == MOST_BETS)
            fail("too many bets");
        if (!memcmp(at, "bet\"", 4)) {
            const char *name = past(at + 4, '"');
            at = past(name, '"');
            bet[names++] = (uint8_t)bet_named(name, at - name - 1);
        } else if (!memcmp(at, "stake\"", 6)) {
            at = read_number(at + 6, &stake[stakes++]) + 1;
        } else if (!memcmp(at, "round\"", 6)) {
            at = read_number(at + 6, &round);
        } else {
            /* Cards are the only text of two letters. */
            if (at[2] == '"' && cards < 6)
                rank[cards++] = RANK[*at & 127];
            at = past(at, '"');
        }
    }
    put("{\"round\":");
    put_number(round);
    put(",\"used\":");
    put_number((uint64_t)play(rank, back));
    put(",\"payouts\":[");
    for (int i = 0; i < names; i++) {
        if (i)
            *out++ = ',';
        put_money(stake[i] * (uint64_t)back[bet[i]] / 100);
    }
    put("]}\n");
    if (out - output > LONGEST_LINE)
        flush();
}

int main(void) {
    size_t held = 0;
    ssize_t got;
    while ((got = read(STDIN_FILENO, input + held, LONGEST_LINE)) > 0) {
        char *line = input, *end = input + held + got, *newline;
        for (; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1)
            answer(line, newline);
        held = (size_t)(end - line);
        if (held >= LONGEST_LINE)
            fail("a line is too long");
        memmove(input, line, held);
        flush(); /* the next read may wait */
    }
    return got < 0;
}
