package modfetch

import (
	"testing"
	"testing/fstest"
)

func TestInstalledModules(t *testing.T) {
	tree := fstest.MapFS{"root/.terraform/modules/modules.json": {Data: []byte(`{"Modules": [
		{"Key": "", "Source": "", "Dir": "."},
		{"Key": "old", "Source": "registry.terraform.io/acme/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/old"},
		{"Key": "a.new", "Source": "registry.terraform.io/acme/net/aws", "Version": "2.0.0", "Dir": ".terraform/modules/a.new"},
		{"Key": "git", "Source": "git::https://github.com/acme/net.git//sub?ref=v1", "Dir": ".terraform\\modules\\git\\sub"},
		{"Key": "s3", "Source": "s3::https://s3-eu-west-1.amazonaws.com/bucket/n.zip", "Dir": ".terraform/modules/s3"},
		{"Key": "../..", "Source": "hg::https://example.test/up", "Dir": "."},
		{"Key": "away", "Source": "hg::https://example.test/away", "Dir": "../other"},
		{"Key": "gone", "Source": "hg::https://example.test/gone", "Dir": ".terraform/modules/gone"}
	]}`)}, "root/main.tf": {}, "other/main.tf": {}}
	for dir, mark := range map[string]string{"old": "old", "a.new": "new", "git/sub": "git", "s3": "s3"} {
		tree["root/.terraform/modules/"+dir+"/main.tf"] = &fstest.MapFile{Data: []byte(marked(mark))}
	}
	f := New(Config{Offline: true, Installed: tree})

	wantMark(t, f, request("acme/net/aws", ""), "new")
	if pkg := wantMark(t, f, request("acme/net/aws", "~> 1.0"), "old"); pkg.Version != "1.0.0" {
		t.Errorf("version %q", pkg.Version)
	}
	wantMark(t, f, request("github.com/acme/net//sub?ref=v1", ""), "git")
	wantMark(t, New(Config{Installed: tree}), request("bucket.s3-eu-west-1.amazonaws.com/n.zip", ""), "s3")

	wantFailure(t, f, request("acme/net/aws", "~> 3.0"), false, "offline")
	wantUnread(t, f, "github.com/acme/net//sub?ref=v2", "offline")
	for _, name := range []string{"up", "away", "gone"} {
		wantUnread(t, f, "hg::https://example.test/"+name, "hg sources")
	}
	elsewhere := request("acme/net/aws", "")
	elsewhere.RootDir = "other"
	wantFailure(t, f, elsewhere, false, "offline")
}
