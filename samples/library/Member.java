package library;

import java.time.LocalDate;

public class Member {
    private String name;
    private String email;
    private String street;
    private String town;
    private LocalDate born;
    private int owedCents;
    private boolean blocked;

    public String getName() { return name; }
    public void setName(String name) { this.name = name; }
    public String getEmail() { return email; }
    public void setEmail(String email) { this.email = email; }
    public String getStreet() { return street; }
    public void setStreet(String street) { this.street = street; }
    public String getTown() { return town; }
    public void setTown(String town) { this.town = town; }
    public LocalDate getBorn() { return born; }
    public void setBorn(LocalDate born) { this.born = born; }
    public int getOwedCents() { return owedCents; }
    public void setOwedCents(int owedCents) { this.owedCents = owedCents; }
    public boolean isBlocked() { return blocked; }
    public void setBlocked(boolean blocked) { this.blocked = blocked; }
}
