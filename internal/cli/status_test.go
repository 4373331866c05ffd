package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

type newestRow struct {
	Newest string
	Cause  string `json:"newest_unknown"`
}

type statusReport struct {
	Coverage, Modules []newestRow
	Notes, Incomplete []string
	Complete          *bool
}

// outdated runs status --outdated, and asserts that it passes and that its two formats make the same remarks.
func outdated(w *world, flags ...string) (status statusReport) {
	w.T.Helper()
	args := append([]string{"status", "--outdated"}, flags...)
	if err := json.Unmarshal([]byte(w.JSON(args...).Is(0).Stdout), &status); err != nil || status.Complete == nil {
		w.T.Fatalf("%+v: %v", status, err)
	}
	text := w.Run(args...).Stdout
	contains(w.T, text, status.Notes...)
	contains(w.T, text, status.Incomplete...)
	if strings.Count(text, "note: ") != len(status.Notes) || strings.Count(text, "incomplete: ") != len(status.Incomplete) {
		w.T.Errorf("the JSON has %+v of:\n%s", status, text)
	}
	return status
}

// worldWithAModule has a root with one provider and one module, both cached.
func worldWithAModule(t *testing.T) *world {
	w := newWorld(t)
	w.Widget(four...)
	w.PublishModule("acme/net/aws", "1.0.0", "", "")
	w.Write(files{"prod/net.tf": "module \"net\" {\n  source  = \"acme/net/aws\"\n  version = \"1.0.0\"\n}\n"})
	status := outdated(w)
	if !*status.Complete || status.Coverage[0] != (newestRow{Newest: "2.4.0"}) || status.Modules[0] != (newestRow{Newest: "1.0.0"}) {
		t.Fatalf("%+v", status)
	}
	return w
}

func TestStatusSaysWhyANewestVersionIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*world)
		flags []string
		cause string
	}{
		"an outage":       {spoil: func(w *world) { w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"}) }, cause: "503"},
		"a login page":    {spoil: func(w *world) { w.Registry.Inject(registrytest.Fault{Body: "<html>"}) }, cause: "a proxy or a login page"},
		"a refused token": {spoil: func(w *world) { w.Registry.RequireToken(tfHost, "secret") }, cause: "TF_TOKEN_registry_terraform_io"},
		"offline":         {spoil: (*world).ForgetCache, flags: []string{"--offline"}, cause: "offline"},
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWithAModule(t)
			c.spoil(w)
			status := outdated(w, c.flags...)
			for _, row := range []newestRow{status.Coverage[0], status.Modules[0]} {
				if row.Newest != "" || *status.Complete {
					t.Errorf("%+v", status)
				}
				contains(t, row.Cause, c.cause)
				contains(t, strings.Join(status.Notes, "\n"), row.Cause)
			}
			contains(t, strings.Join(status.Incomplete, "\n"), "the newest version of 1 provider", "the newest version of 1 module")
		})
	}
}

func TestStatusSaysThatOfflineVersionsAreFromTheCache(t *testing.T) {
	status := outdated(worldWithAModule(t), "--offline")
	contains(t, status.Coverage[0].Newest, "2.4.0")
	contains(t, strings.Join(status.Notes, "\n"), "as the cache last saw them")
}

func TestEveryRowOfStatusHasANewestVersionOrACause(t *testing.T) {
	w := newWorld(t)
	w.Write(files{
		"prod/main.tf":    root("acme/denied", "1.0.0", "acme/early", "1.0.0-rc1", "acme/gone", "1.0.0"),
		"prod/" + lock:    locked(full(w.Publish("acme/unused", "1.0.0"), "")),
		".lock-guard.hcl": "sources {\n  providers = [\"acme/early\", \"acme/gone\", \"acme/unused\"]\n}\n",
	})
	w.Publish("acme/early", "1.0.0-rc1")
	rows := outdated(w).Coverage
	for i, want := range []string{"policy", "prerelease", "it has no provider acme/gone", "1.0.0"} {
		contains(t, rows[i].Newest+rows[i].Cause, want)
	}
}

func TestRootsHasItsNotesInJSONToo(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"app/cdktf.json": "{}"})
	contains(t, w.Run("roots").Stdout, "the CDKTF project is not checked")
	w.JSON("roots").Says("the CDKTF project is not checked")
}
