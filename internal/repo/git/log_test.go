package git

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/verbose"
)

func TestEachCallIsLogged(t *testing.T) {
	t.Parallel()
	server, id := served(t, nil)
	store := newStore(t, server.CertFile, nil)
	var log strings.Builder
	ctx := verbose.To(t.Context(), &log)
	if err := store.Fetch(ctx, Remote{URL: server.URL + "/net"}, Download{Refspecs: []string{id}}); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Resolve(ctx, "absent"); err == nil {
		t.Fatal("an absent revision was resolved")
	}
	objects := store.Objects(ctx)
	if _, err := objects.Read(ObjectID(id)); err != nil {
		t.Fatal(err)
	}
	objects.Close()
	objects.Close()
	for _, want := range []string{
		" -- " + server.URL + "/net " + id + `" exit=0 took=`,
		`msg=git args="rev-parse --quiet --verify absent^{commit}" exit=1 took=`,
		`msg=git args="cat-file --batch" exit=0 took=`,
	} {
		if strings.Count(log.String(), want) != 1 {
			t.Errorf("want %q once in\n%s", want, log.String())
		}
	}
}

func TestTheLogHoldsNoCredentials(t *testing.T) {
	t.Parallel()
	// Git prints the plain text of an error, so this host's answer ends up in the cause of each retry.
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, "echo "+r.Header.Get("Authorization")+" "+password, http.StatusServiceUnavailable)
	}))
	withUser := func(user string) string { return strings.Replace(url, "//", "//"+user+"@", 1) + "/net" }
	for name, test := range map[string]struct {
		remote      Remote
		credentials string
	}{
		"token":         {Remote{URL: url + "/net", Auth: Auth{Host: url, Token: token}}, "x-access-token:" + token},
		"password":      {Remote{URL: withUser("me:" + token)}, "me:" + token},
		"token as user": {Remote{URL: withUser(token + "xx")}, token + "xx:"},
		"short user":    {Remote{URL: withUser("secret")}, "secret:"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log strings.Builder
			_, err := newStore(t, certFile, nil).Refs(verbose.To(t.Context(), &log), test.remote)
			got := log.String()
			if err == nil || !strings.Contains(got, `args="ls-remote -- `+url+`/net" exit=128`) || !strings.Contains(got, `msg=retry wait=250ms cause="git ls-remote: remote: echo`) {
				t.Errorf("got %v, and the log\n%s", err, got)
			}
			if strings.Contains(got, "secret") || strings.Contains(got, base64.StdEncoding.EncodeToString([]byte(test.credentials))) {
				t.Errorf("credentials are in\n%s", got)
			}
		})
	}
}
