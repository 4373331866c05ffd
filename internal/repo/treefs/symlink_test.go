package treefs

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestResolve(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	files := fstest.MapFS{
		"modules/net/main.tf": {},
		"modules/dns/main.tf": {},
		"envs/net":            link("../modules/net"),
		"envs/chain":          link("net"),
		"envs/out":            link("../../etc"),
		"envs/absolute":       link("/etc"),
		"envs/dangling":       link("gone"),
		"envs/loop":           link("loop"),
	}
	for _, tc := range []struct {
		name, want string
		err        error
	}{
		{name: ".", want: "."},
		{name: "./modules//net/", want: "modules/net"},
		{name: "envs/chain/main.tf", want: "modules/net/main.tf"},
		{name: "envs/net/../dns", want: "modules/dns"},
		{name: "envs/../..", err: ErrOutside},
		{name: "/envs", err: ErrOutside},
		{name: "envs/out", err: ErrOutside},
		{name: "envs/absolute", err: ErrOutside},
		{name: "envs/dangling", err: fs.ErrNotExist},
		{name: "envs/loop", err: ErrLoop},
	} {
		if got, err := Resolve(files, tc.name); got != tc.want || !errors.Is(err, tc.err) {
			t.Errorf("%s: %q, %v; want %q, %v", tc.name, got, err, tc.want, tc.err)
		}
	}
	for name, want := range map[string]string{"envs/dangling/a": "envs/gone/a", "envs/chain/b/c": "modules/net/b/c", "envs/chain": "", "envs/absent": "", "envs/loop": ""} {
		if got := BrokenEnd(files, name); got != want {
			t.Errorf("%s ends at %q, want %q", name, got, want)
		}
	}
}
