package library;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** Small and plain: Creak has nothing to say about it. */
public record Loan(String isbn, Member member, LocalDate due, int renewals) {
    public long daysLate(LocalDate today) {
        return Math.max(0, ChronoUnit.DAYS.between(due, today));
    }

    public Loan renewed(int days) {
        return new Loan(isbn, member, due.plusDays(days), renewals + 1);
    }
}
