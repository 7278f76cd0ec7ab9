// An adapter for `certify engine`, to copy. The protocol is in docs/protocol.md.
//
//     certify engine --game baccarat -- java Adapter.java
//
// Keep the class Adapter, and have it call your own game in place of Baccarat.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** The protocol. */
public class Adapter {
    /** Stands in for your game's shoe or generator. */
    static class Deal {
        private final List<?> values;
        int used;

        Deal(List<?> values) {
            this.values = values;
        }

        String draw() {
            return (String) values.get(used++);
        }
    }

    static String answer(Map<?, ?> request) {
        var deal = new Deal((List<?>) request.get("deal"));
        var game = new Baccarat(deal::draw);
        var payouts = new StringJoiner(", ", "[", "]");
        for (Object each : (List<?>) request.get("bets")) {
            var bet = (Map<?, ?>) each;
            var stake = new BigDecimal((String) bet.get("stake"));
            payouts.add('"' + game.payout((String) bet.get("bet"), stake).toPlainString() + '"');
        }
        return "{\"round\": " + request.get("round") + ", \"used\": " + deal.used
                + ", \"payouts\": " + payouts + "}";
    }

    public static void main(String[] args) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            System.out.println(answer((Map<?, ?>) new Json(line).value()));
            System.out.flush();
        }
    }
}

/** Your game. This stand-in plays one round of the table `baccarat`. */
class Baccarat {
    private static final String LOSE = "-1", LOSE_HALF = "-0.5", PUSH = "0";
    private static final Map<Integer, String> BONUS_BY_LEAD =
            Map.of(4, "1", 5, "2", 6, "4", 7, "6", 8, "10", 9, "30");

    private final List<String> player = new ArrayList<>(), banker = new ArrayList<>();
    private final boolean natural;

    Baccarat(Supplier<String> shoe) {
        for (int i = 0; i < 2; i++) {
            player.add(shoe.get());
            banker.add(shoe.get());
        }
        natural = total(player) >= 8 || total(banker) >= 8;
        if (natural) return;
        if (total(player) <= 5) {
            player.add(shoe.get());
            if (bankerDraws(total(banker), points(player.get(2)))) banker.add(shoe.get());
        } else if (total(banker) <= 5) {
            banker.add(shoe.get());
        }
    }

    BigDecimal payout(String bet, BigDecimal stake) {
        return stake.add(stake.multiply(new BigDecimal(netWin(bet)))).setScale(2, RoundingMode.DOWN);
    }

    /** For a stake of 1. It is text, because a double cannot hold 0.95. */
    private String netWin(String bet) {
        int lead = total(player) - total(banker);
        int dragonLead = rank(player.get(0)) - rank(banker.get(0));
        return switch (bet) {
            case "player" -> byLead(lead, "1", PUSH);
            case "banker" -> byLead(-lead, "0.95", PUSH);
            case "tie" -> lead == 0 ? "8" : LOSE;
            case "player-pair" -> rank(player.get(0)) == rank(player.get(1)) ? "11" : LOSE;
            case "banker-pair" -> rank(banker.get(0)) == rank(banker.get(1)) ? "11" : LOSE;
            case "player-bonus" -> bonus(lead);
            case "banker-bonus" -> bonus(-lead);
            case "big" -> player.size() + banker.size() > 4 ? "0.54" : LOSE;
            case "small" -> player.size() + banker.size() == 4 ? "1.5" : LOSE;
            case "dragon" -> byLead(dragonLead, "1", LOSE_HALF);
            case "tiger" -> byLead(-dragonLead, "1", LOSE_HALF);
            case "dragon-tiger-tie" -> dragonLead == 0 ? "10" : LOSE;
            default -> throw new IllegalArgumentException("unknown bet: " + bet);
        };
    }

    private String bonus(int lead) {
        return natural ? byLead(lead, "1", PUSH) : BONUS_BY_LEAD.getOrDefault(lead, LOSE);
    }

    private static String byLead(int lead, String win, String tie) {
        return lead > 0 ? win : lead == 0 ? tie : LOSE;
    }

    private static boolean bankerDraws(int banker, int third) {
        return switch (banker) {
            case 3 -> third != 8;
            case 4 -> third >= 2 && third <= 7;
            case 5 -> third >= 4 && third <= 7;
            case 6 -> third >= 6 && third <= 7;
            default -> banker <= 2;
        };
    }

    private static int rank(String card) {
        return "A23456789TJQK".indexOf(card.charAt(0)) + 1;
    }

    private static int points(String card) {
        return rank(card) < 10 ? rank(card) : 0;
    }

    private static int total(List<String> cards) {
        return cards.stream().mapToInt(Baccarat::points).sum() % 10;
    }
}

/**
 * Java has no JSON reader of its own, so use your usual library instead. This one reads only what
 * these requests hold: objects, arrays, whole numbers, and text with no escapes.
 */
class Json {
    private final String text;
    private int at;

    Json(String text) {
        this.text = text;
    }

    Object value() {
        if (skip('{')) {
            var object = new HashMap<Object, Object>();
            while (!skip('}')) {
                Object key = value();
                skip(':');
                object.put(key, value());
                skip(',');
            }
            return object;
        }
        if (skip('[')) {
            var array = new ArrayList<Object>();
            while (!skip(']')) {
                array.add(value());
                skip(',');
            }
            return array;
        }
        if (skip('"')) {
            int start = at;
            at = text.indexOf('"', start) + 1;
            return text.substring(start, at - 1);
        }
        int start = at;
        while (Character.isDigit(text.charAt(at))) at++;
        return Long.valueOf(text.substring(start, at));
    }

    private boolean skip(char mark) {
        while (text.charAt(at) == ' ') at++;
        if (text.charAt(at) != mark) return false;
        at++;
        return true;
    }
}
