package safetext_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/safetext"
)

func TestEachFormKeepsWhatNamesTheModule(t *testing.T) {
	for _, c := range []struct{ given, address, source, code string }{
		{"acme/net/aws", "acme/net/aws", "acme/net/aws", "acme/net/aws"},
		{"git@h.test:o/r.git?ref=net@1", "h.test:o/r.git", "git@h.test:o/r.git?ref=net@1", "git@h.test:o/r.git?ref=net@1"},
		{"git::git@h.test:o/r@2.git", "git::h.test:o/r@2.git", "git::git@h.test:o/r@2.git", "git::git@h.test:o/r@2.git"},
		{"git::ssh://git@h.test/r?sshkey=k&depth=1", "git::ssh://h.test/r", "git::ssh://git@h.test/r?depth=1", "git::ssh://git@h.test/r?sshkey=***&depth=1"},
		{"https://h.test/@scope/n.zip", "https://h.test/@scope/n.zip", "https://h.test/@scope/n.zip", "https://h.test/@scope/n.zip"},
		{"git::https://me:pw@h.test/r//a?ref=v1", "git::https://h.test/r//a", "git::https://h.test/r//a?ref=v1", "git::https://***@h.test/r//a?ref=v1"},
		{"oci://h.test/n?tag=v1", "oci://h.test/n", "oci://h.test/n?tag=v1", "oci://h.test/n?tag=v1"},
	} {
		if address, source, code := safetext.Address(c.given), safetext.Source(c.given), safetext.Code(c.given); address != c.address || source != c.source || code != c.code {
			t.Errorf("%s: got %s, %s and %s", c.given, address, source, code)
		}
	}
}

func TestNoFormShowsAPartOfASecret(t *testing.T) {
	addresses := []string{
		"https://SECRET@h.test/r", "git::https://h.test/r?ref=v1&sshkey=SECRET", "https://h.test:8443/n.zip?X-Amz-Signature=SECRET&ref=v1",
	}
	for _, mark := range "/?@:#&%+=" {
		addresses = append(addresses, "git::https://me:SECRET"+string(mark)+"SECRET@h.test:8443/r?ref=v1")
	}
	for _, password := range []string{"SECRET?name=SECRET", "SECRET@SECRET?ref=SECRET", "1?a=SECRET&ref=SECRET@SECRET", "SECRET/SECRET?a=SECRET"} {
		addresses = append(addresses, "git::https://SECRET:"+password+"@h.test/r?ref=v1&sshkey=SECRET", "https://me:"+password+"@h.test:8443/n.zip")
	}
	for _, address := range append(addresses, "https://me:SECRET?name=SECRET@h.test") {
		for _, shown := range []string{
			safetext.Address(address), safetext.Source(address),
			safetext.Code(`  source = "` + address + `" # why`), safetext.Message("unable to access '" + address + "': 403"),
		} {
			if strings.Contains(shown, "SECRET") || !strings.Contains(shown, "h.test") {
				t.Errorf("%s is shown as %s", address, shown)
			}
		}
	}
}

func TestAMessageKeepsItsOwnWords(t *testing.T) {
	got := safetext.Message("unable to access 'https://me:pw@h.test/r?sig=1': is it there?")
	if want := "unable to access 'https://h.test/r': is it there?"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzAPasswordChangesNothingShown(f *testing.F) {
	for _, password := range []string{"plain", "a/b", "a?b", "a@b:c", "a b", "é\n", "123/"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		if strings.Contains(password, "?") && strings.Contains(password, "=") {
			// "?name=" starts a query, which may itself hold an "@".
			return
		}
		given := "git::https://me:" + password + "@h.test/r?ref=v1"
		if address, source := safetext.Address(given), safetext.Source(given); address != "git::https://h.test/r" || source != address+"?ref=v1" {
			t.Errorf("%q is shown as %q and %q", given, address, source)
		}
	})
}

func TestAPortIsNoPassword(t *testing.T) {
	for source, want := range map[string]string{
		"git::https://h.test:8443/r?ref=net@1":                          "git::https://h.test:8443/r?ref=net@1",
		"https://h.test:8443/n.zip?Credential=ci@iam.test/1&Sig=SECRET": "https://h.test:8443/n.zip",
	} {
		if got := safetext.Source(source); got != want {
			t.Errorf("%s is shown as %s", source, got)
		}
	}
}
