package testkit

import (
	"encoding/base64"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// Reveals reports whether text holds a secret, as it is or within base64.
func Reveals(text, secret string) bool {
	forms := []string{secret}
	// Base64 takes three bytes at a time, so the secret has a form for each place at which it may start.
	for skip := range 3 {
		whole := secret[skip:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// FilesWith lists the files below a folder that reveal a secret, by their name or content.
func FilesWith(t testing.TB, dir, secret string) (names []string) {
	t.Helper()
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if Reveals(name+"\n"+string(content), secret) {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}
