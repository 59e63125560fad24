package pattern

import "testing"

func TestPrint(t *testing.T) {
	for _, c := range []struct{ reason, re2, rust, java string }{
		{"Java's $ matches before a final newline.", `^a$`, `^a$`, `^a\z`},
		{"Java's dot refuses \\r.", `a.`, `a.`, `a[^\n]`},
		{"Rust's \\d is all of Unicode's digits.", `\d+?`, `[0-9]+?`, `[0-9]+?`},
		{"Java reads a POSIX class as a set of letters.", `[[:upper:]]`, `[A-Z]`, `[A-Z]`},
		{"The engines fold case differently.", `(?i)k1`, `[Kk\x{212a}]1`, `[Kk\x{212a}]1`},
		{"A negated class stays short.", `[^/%]`, `[^%/]`, `[^%/]`},
		{"Java has no (?P<name>.", `(?P<n>ab){2,}`, `(?:ab){2,}`, `(?:ab){2,}`},
		{"Quotes, ${ and a final backslash would end or change a raw string.", `"\$\{\\`, `\x22\$\x7b\x5c`, `\x22\$\x7b\x5c`},
		{"fancy-regex cannot repeat an assertion.", `^*a$+`, `a(?:$)`, `a(?:\z)`},
		{"Rust has no surrogates.", `[\x{d000}-\x{dfff}]`, `[\x{d000}-\x{d7ff}]`, `[\x{d000}-\x{d7ff}]`},
	} {
		for dialect, want := range map[Dialect]string{Rust: c.rust, Java: c.java} {
			if got, err := dialect.Print(c.re2); got != want || err != nil {
				t.Errorf("%s\nPrint(%s) = %s, %v; want %s", c.reason, c.re2, got, err, want)
			}
		}
	}
	if _, err := Rust.Print(`(?!a)`); err == nil {
		t.Error("RE2 has no lookahead, but it was printed")
	}
}

func TestIsWhole(t *testing.T) {
	for re2, want := range map[string]bool{
		`^a+$`: true, `\Aa\z`: true, `^a$|^b$`: true, `(^(a|b)$)`: true, `^$`: true,
		`a`: false, `^a`: false, `a$`: false, `^a|b$`: false, `^a$|`: false, `(?m)^a$`: false, `^a\$`: false, `(^a$)?`: false, `^?a$`: false, `^(a$|b)`: false,
	} {
		if got := IsWhole(re2); got != want {
			t.Errorf("IsWhole(%s) = %t", re2, got)
		}
	}
}
