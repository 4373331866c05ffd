package modfetch

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// spellings maps a source to its package and subdirectory.
func spellings() map[string]string {
	return map[string]string{
		"acme/net/aws":                               "registry.opentofu.org/acme/net/aws .",
		"acme/net/aws//modules/./a/":                 "registry.opentofu.org/acme/net/aws modules/a",
		"registry.terraform.io/acme/net/aws":         "registry.terraform.io/acme/net/aws .",
		"Example.Test:443/acme/net/aws//a":           "example.test/acme/net/aws a",
		"github.com/acme/net":                        "git::https://github.com/acme/net.git .",
		"github.com/acme/net/a/b?ref=f/x":            "git::https://github.com/acme/net.git?ref=f/x a/b",
		"github.com/acme/net.git/a//b":               "git::https://github.com/acme/net.git a/b",
		"git::github.com/acme/net//a?ref=v1":         "git::https://github.com/acme/net.git?ref=v1 a",
		"bitbucket.org/acme/net//a":                  "git::https://bitbucket.org/acme/net.git a",
		"git@example.test:acme/net.git//a?ref=v1":    "git::ssh://example.test/acme/net.git?ref=v1 a",
		"git::git@example.test:/acme/net.git":        "git::ssh://example.test/acme/net.git .",
		"git::ssh://me@example.test:2222/net///a":    "git::ssh://example.test:2222/net a",
		"git::example.test:acme/net.git":             "git::example.test:acme/net.git .",
		"git://example.test/net":                     "git::git://example.test/net .",
		"git::https://me:secret@example.test/n//*":   "git::https://example.test/n *",
		"git::https://example.test/n?depth=1&ref=v1": "git::https://example.test/n?ref=v1&depth=1 .",
		"git::ssh://example.test/n?sshkey=secret":    "git::ssh://example.test/n .",
		"git::/srv/net//a":                           "git::file:///srv/net a",
		`git::C:\srv\net`:                            "git::file:///C:/srv/net .",
		"https://example.test/n.zip//a?sig=secret":   "https://example.test/n.zip a",
		"b.s3-eu-west-1.amazonaws.com/n.zip":         "s3::https://s3-eu-west-1.amazonaws.com/b/n.zip .",
		"b.s3.eu-west-1.amazonaws.com/n.zip":         "s3::https://s3.eu-west-1.amazonaws.com/b/n.zip .",
		"s3.amazonaws.com/b/n.zip?key=secret":        "s3::https://s3.amazonaws.com/b/n.zip .",
		"www.googleapis.com/storage/v1/b/n.zip":      "gcs::https://www.googleapis.com/storage/v1/b/n.zip .",
		"oci://example.test/net//a?tag=1":            "oci::oci://example.test/net a",
	}
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings() {
		parsed, err := dialect{}.parseSource(text, provider.OpenTofu)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := parsed.origin.String() + " " + parsed.subdir; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestCallsThatTheEnginesRefuse(t *testing.T) {
	f := New(Config{Offline: true})
	for _, source := range []string{
		"", "net", "modules/net", "github.com/acme", "gitlab.com/acme/net", "github.com:acme/net", "https:///n.zip",
		"git::../net", "git::example.test/acme/net.git", "git::me@example.test:acme/net.git", "git::ssh://git@example.test:acme/net.git",
		"ssh://git@example.test/net", "acme/net/aws//../x", "github.com/acme/net//a/../../x", "github.com/acme/net?ref=v1..v2",
		"https://example.test/n.zip?checksum=sha256:xyz", "https://example.test/n.zip?checksum=sha256:" + strings.Repeat("0", 32),
		"https://example.test/n/?checksum=md5:" + strings.Repeat("0", 32),
		// None of these may reach git or ssh as an option, or as a refspec.
		"git::--upload-pack=x", "git::ssh://-oOption/net", "git::ssh://-oOption@example.test/net", "git@-oOption:net",
		"github.com/acme/net?ref=--upload-pack=x", "github.com/acme/net?ref=a:b", "github.com/acme/net?ref=a%0Ab",
	} {
		wantInvalid(t, f, source, "")
	}
	wantFailure(t, f, request("github.com/acme/net", "1.0.0"), true, "only a registry module")
	wantFailure(t, f, request("acme/net/aws", "latest"), true, "not a version constraint")
}

func TestSourcesLeftToTheEngines(t *testing.T) {
	f := New(Config{})
	for source, part := range map[string]string{
		"s3::https://s3.amazonaws.com/b/n.zip": "s3 sources",
		"gcs::https://example.test/n.zip":      "gcs sources",
		"hg::https://example.test/n":           "hg sources",
		"oci://example.test/n":                 "oci sources",
		"git::ext::helper":                     "remote helper",
		"git::a-b::helper":                     "remote helper",
		"git::":                                "remote helper",
		"git::codecommit://net":                "remote helper",
		"/srv/net":                             "absolute path",
		"git::file:///srv/net":                 "this machine's disk",
	} {
		wantUnread(t, f, source, part)
	}
}

func TestATerragruntStackReadsASourceOtherwiseThanAUnit(t *testing.T) {
	for text, want := range map[string][2]string{
		"github.com/acme/net?ref=v1//a":   {"git::https://github.com/acme/net.git?ref=v1 a", "not every release"},
		"https://github.com/acme/net//a":  {"git::https://github.com/acme/net.git a", "https://github.com/acme/net a"},
		"git::gitlab.com/acme/net.git//a": {"git::https://gitlab.com/acme/net.git a", "git::https://gitlab.com/acme/net.git a"},
		"https://bitbucket.org/acme/net":  {"git::https://bitbucket.org/acme/net.git .", "https://bitbucket.org/acme/net ."},
	} {
		for i, d := range []dialect{dialects[module.TerragruntUnit], dialects[module.TerragruntTemplate]} {
			parsed, err := d.parseSource(text, provider.Terraform)
			got := fmt.Sprint(err)
			if err == nil {
				got = parsed.origin.String() + " " + parsed.subdir
			}
			if !strings.HasPrefix(got, want[i]) {
				t.Errorf("%s: got %s, want %s", text, got, want[i])
			}
		}
	}
}

func FuzzParseSource(f *testing.F) {
	for text := range spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := dialect{}.parseSource(text, provider.Terraform)
		if err != nil {
			return
		}
		if !fs.ValidPath(strings.ToValidUTF8(parsed.subdir, "?")) {
			t.Errorf("subdirectory %q", parsed.subdir)
		}
		if g, ok := parsed.origin.(gitOrigin); ok {
			scheme, _, _ := strings.Cut(g.url, "/")
			if strings.HasPrefix(g.url, "-") || strings.HasPrefix(g.ref, "-") || strings.Contains(scheme, "::") || strings.ContainsAny(g.url+g.ref, "\x00\n") {
				t.Errorf("unfit for git: %q at %q", g.url, g.ref)
			}
		}
	})
}
