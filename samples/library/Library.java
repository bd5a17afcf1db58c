package library;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Period;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The catalogue, the members, the loans, the till and the post room, all in one class. */
public class Library {
    private final Map<String, String> titles = new HashMap<>();
    private final Map<String, Integer> copies = new HashMap<>();
    private final Map<String, Member> members = new HashMap<>();
    private final List<Loan> loans = new ArrayList<>();
    private final Map<String, Deque<Member>> holds = new HashMap<>();
    private final Set<LocalDate> holidays = new HashSet<>();
    private final List<String> outbox = new ArrayList<>();
    private final List<String> receipts = new ArrayList<>();
    private int tillCents;
    private int lettersSent;

    public void addBook(String isbn, String title, int count) {
        if (isbn == null || isbn.length() != 13 || count < 1) {
            throw new IllegalArgumentException("bad book: " + isbn);
        }
        titles.put(isbn, title);
        copies.merge(isbn, count, Integer::sum);
    }

    public void withdrawBook(String isbn) {
        if (copies.getOrDefault(isbn, 0) <= 1) {
            titles.remove(isbn);
            copies.remove(isbn);
        } else {
            copies.merge(isbn, -1, Integer::sum);
        }
    }

    public List<String> search(String words) {
        List<String> found = new ArrayList<>();
        for (Map.Entry<String, String> book : titles.entrySet()) {
            if (book.getValue().toLowerCase(Locale.ROOT).contains(words) && copies.get(book.getKey()) > 0) {
                found.add(book.getKey());
            }
        }
        return found;
    }

    public void writeCatalogue(Writer out) throws IOException {
        for (String isbn : titles.keySet()) {
            out.write(isbn + ";" + titles.get(isbn) + ";" + copies.get(isbn) + "\n");
        }
    }

    public void join(Member member) {
        if (member.getEmail() == null || members.containsKey(member.getEmail())) {
            throw new IllegalArgumentException("the address is missing or taken");
        }
        members.put(member.getEmail(), member);
    }

    public void leave(String email) {
        Member member = members.get(email);
        if (member == null || member.getOwedCents() > 0 || !loansOf(member).isEmpty()) {
            throw new IllegalStateException("cannot leave yet");
        }
        members.remove(email);
    }

    public int importMembers(Reader source, LocalDate today, List<String> errors) throws IOException {
        BufferedReader reader = new BufferedReader(source);
        int imported = 0;
        int number = 0;
        String line;
        while ((line = reader.readLine()) != null) {
            number++;
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            List<String> cells = new ArrayList<>();
            StringBuilder cell = new StringBuilder();
            boolean quoted = false;
            for (char letter : line.toCharArray()) {
                if (letter == '"') {
                    quoted = !quoted;
                } else if (letter == ';' && !quoted) {
                    cells.add(cell.toString().trim());
                    cell.setLength(0);
                } else {
                    cell.append(letter);
                }
            }
            cells.add(cell.toString().trim());
            if (cells.size() < 5) {
                errors.add("line " + number + ": too few cells");
                continue;
            }
            String email = cells.get(1).toLowerCase(Locale.ROOT);
            if (email.indexOf('@') < 1 || email.endsWith("@")) {
                errors.add("line " + number + ": bad address");
                continue;
            }
            LocalDate born;
            try {
                born = LocalDate.parse(cells.get(4));
            } catch (DateTimeParseException notIso) {
                String[] parts = cells.get(4).split("/");
                if (parts.length != 3) {
                    errors.add("line " + number + ": bad date");
                    continue;
                }
                int year = Integer.parseInt(parts[2]);
                if (year < 100) {
                    year += year > today.getYear() % 100 ? 1900 : 2000;
                }
                born = LocalDate.of(year, Integer.parseInt(parts[1]), Integer.parseInt(parts[0]));
            }
            Member member = members.get(email);
            if (member == null) {
                member = new Member();
                member.setEmail(email);
                members.put(email, member);
                imported++;
            } else if (member.isBlocked()) {
                errors.add("line " + number + ": the member is blocked");
                continue;
            }
            member.setName(cells.get(0));
            member.setStreet(cells.get(2));
            member.setTown(cells.get(3));
            member.setBorn(born);
            if (cells.size() > 5 && !cells.get(5).isEmpty()) {
                try {
                    member.setOwedCents(Integer.parseInt(cells.get(5)));
                } catch (NumberFormatException notCents) {
                    errors.add("line " + number + ": bad balance");
                }
            }
            if (Period.between(born, today).getYears() < 14) {
                outbox.add(email + ": please ask a parent to sign the form");
            } else {
                outbox.add(email + ": welcome");
            }
        }
        return imported;
    }

    public List<Loan> loansOf(Member member) {
        return loans.stream().filter(loan -> loan.member() == member).toList();
    }

    public Loan lend(String isbn, Member member, LocalDate today) {
        if (member.isBlocked() || loansOf(member).size() >= 8) {
            throw new IllegalStateException("no more loans");
        }
        Deque<Member> queue = holds.get(isbn);
        if (queue != null && !queue.isEmpty()) {
            if (queue.peek() != member) {
                throw new IllegalStateException("held for someone else");
            }
            queue.poll();
        }
        Loan loan = new Loan(isbn, member, nextOpenDay(today.plusDays(21)), 0);
        loans.add(loan);
        return loan;
    }

    public void renew(Loan loan) {
        if (loan.renewals() >= 2 || holds.containsKey(loan.isbn())) {
            throw new IllegalStateException("cannot renew");
        }
        loans.set(loans.indexOf(loan), loan.renewed(14));
    }

    public void takeBack(Loan loan, LocalDate today) {
        loans.remove(loan);
        Member member = loan.member();
        member.setOwedCents(member.getOwedCents() + (int) Math.min(500, loan.daysLate(today) * 20));
        Deque<Member> queue = holds.get(loan.isbn());
        if (queue != null && !queue.isEmpty()) {
            outbox.add(queue.peek().getEmail() + ": your book is in");
        }
    }

    public void hold(String isbn, Member member) {
        Deque<Member> queue = holds.computeIfAbsent(isbn, key -> new ArrayDeque<>());
        if (!queue.contains(member)) {
            queue.add(member);
        }
    }

    public void cancelHold(String isbn, Member member) {
        Deque<Member> queue = holds.get(isbn);
        if (queue != null && queue.remove(member) && queue.isEmpty()) {
            holds.remove(isbn);
        }
    }

    public void closeOn(LocalDate first, LocalDate last) {
        for (LocalDate day = first; !day.isAfter(last); day = day.plusDays(1)) {
            holidays.add(day);
        }
    }

    public LocalDate nextOpenDay(LocalDate day) {
        while (day.getDayOfWeek() == DayOfWeek.SUNDAY || holidays.contains(day)) {
            day = day.plusDays(1);
        }
        return day;
    }

    public void pay(Member member, int cents) {
        if (cents <= 0 || cents > member.getOwedCents()) {
            throw new IllegalArgumentException("bad amount");
        }
        member.setOwedCents(member.getOwedCents() - cents);
        tillCents += cents;
        receipts.add(member.getName() + " paid " + cents);
    }

    public void refund(Member member, int cents) {
        if (cents > tillCents) {
            throw new IllegalStateException("the till is short");
        }
        tillCents -= cents;
        receipts.add(member.getName() + " was refunded " + cents);
    }

    public int cashUp(Writer out) throws IOException {
        for (String receipt : receipts) {
            out.write(receipt + "\n");
        }
        int taken = tillCents;
        receipts.clear();
        tillCents = 0;
        return taken;
    }

    public void remind(LocalDate today) {
        for (Loan loan : loans) {
            long late = loan.daysLate(today);
            if (late > 30) {
                loan.member().setBlocked(true);
                outbox.add(letterTo(loan.member(), today));
            } else if (late > 0 && late % 7 == 0) {
                outbox.add(loan.member().getEmail() + ": " + titles.get(loan.isbn()) + " is late");
            }
        }
    }

    public String letterTo(Member member, LocalDate today) {
        StringBuilder letter = new StringBuilder();
        if (Period.between(member.getBorn(), today).getYears() < 14) {
            letter.append("To the parents of ");
        }
        letter.append(member.getName()).append('\n');
        if (member.getStreet() != null && member.getTown() != null) {
            letter.append(member.getStreet()).append('\n');
            letter.append(member.getTown().toUpperCase(Locale.ROOT)).append('\n');
        } else {
            letter.append(member.getEmail()).append('\n');
        }
        letter.append("\nDear ").append(member.getName()).append(",\n");
        if (member.getOwedCents() > 0) {
            letter.append("You owe ").append(member.getOwedCents() / 100).append('.');
            letter.append(String.format("%02d", member.getOwedCents() % 100)).append(".\n");
        }
        if (member.isBlocked()) {
            letter.append("Your card is blocked until you bring your books back.\n");
        }
        return letter.toString();
    }

    public int post(Writer mail) throws IOException {
        for (String letter : outbox) {
            mail.write(letter + "\n\n");
            lettersSent++;
        }
        outbox.clear();
        return lettersSent;
    }
}
